"""The whole of tool use, with no Django: ANTHROPIC_API_KEY=... python examples/tool_use.py "Where is A2024?" """

import json
import sys

import anthropic
from anthropic.types import MessageParam, ToolParam, ToolResultBlockParam, ToolUseBlock
from pydantic import BaseModel, ValidationError

ORDERS = {"lin": {"A2024": "shipped"}, "omar": {"B2025": "paid"}}
MAX_ROUNDS = 4


class GetOrderInput(BaseModel):
    order_number: str


# 1. Define a tool. There is no argument for the customer, so the model cannot choose one.
GET_ORDER: ToolParam = {
    "name": "get_order",
    "description": "Get the status of one of the customer's orders.",
    "input_schema": GetOrderInput.model_json_schema(),
}


def run(call: ToolUseBlock, customer: str) -> ToolResultBlockParam:
    def result(content: str, *, is_error: bool = True) -> ToolResultBlockParam:
        return {"type": "tool_result", "tool_use_id": call.id, "content": content, "is_error": is_error}

    if call.name != "get_order":
        return result(f"There is no tool {call.name}.")
    try:
        number = GetOrderInput.model_validate(call.input).order_number
    except ValidationError as error:
        return result(f"Bad arguments: {error}")
    # 4. Check ownership. The look-up starts from the customer, so someone else's order is simply missing.
    if number not in ORDERS[customer]:
        return result(f"There is no order {number} on this account.")
    return result(json.dumps({"number": number, "status": ORDERS[customer][number]}), is_error=False)


def answer(question: str, customer: str) -> None:
    client = anthropic.Anthropic()
    messages: list[MessageParam] = [{"role": "user", "content": [{"type": "text", "text": question}]}]
    for round_number in range(1, MAX_ROUNDS + 1):
        # 2. Call. The model remembers nothing, so every request holds the whole history.
        with client.messages.stream(
            model="claude-sonnet-5-6",
            max_tokens=8000,
            system=[
                {"type": "text", "text": "You answer an online shop's customers. Look orders up, and never guess."}
            ],
            tools=[GET_ORDER],
            tool_choice={"type": "auto"} if round_number < MAX_ROUNDS else {"type": "none"},
            messages=messages,
        ) as stream:
            for text in stream.text_stream:
                print(text, end="", flush=True)
            reply = stream.get_final_message()
        # 5. Stop. Tools run on this one reason alone, and in the last round the model may call none.
        if reply.stop_reason != "tool_use":
            break
        # 3. Pair the results. The reply goes back unchanged, and the very next message answers each of its calls.
        messages.append({"role": "assistant", "content": reply.content})
        messages.append({"role": "user", "content": [run(b, customer) for b in reply.content if b.type == "tool_use"]})
    print()


if __name__ == "__main__":
    answer(sys.argv[1], customer="lin")  # In a real application, whoever is signed in.
