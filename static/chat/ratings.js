import { byId, el } from "./dom.js";

export function addRatings(chat) {
  chat.transcript.decorate = (turn) => ["assistant", "staff"].includes(turn.author) && turn.text && thumbs(turn, chat);
}

function thumbs(turn, chat) {
  let { rating } = turn;
  const send = (comment) => chat.api.post(`/conversations/${chat.id}/ratings`, { seq: turn.seq, rating, comment });
  const input = el("input", { maxlength: 1000, "aria-label": gettext("Comment (optional)"), placeholder: gettext("Comment (optional)") });
  const thanks = el("small", { role: "status" });
  const onsubmit = (event) => {
    event.preventDefault();
    chat.attempt(async () => {
      await send(input.value.trim() || undefined);
      form.hidden = true;
      thanks.textContent = gettext("Thank you.");
      chat.transcript.holdFocus();
    });
  };
  const form = el("form", { hidden: true, onsubmit }, input, el("button", {}, gettext("Send")));
  const buttons = Object.entries({ up: gettext("Helpful"), down: gettext("Not helpful") }).map(([value, label]) => {
    const onclick = () =>
      chat.attempt(async () => {
        rating = value;
        await send();
        for (const button of buttons) button.ariaPressed = String(button.value === rating);
        form.hidden = false;
        form.scrollIntoView({ block: "nearest" });
      });
    const attributes = { class: "quiet", value, title: label, "aria-label": label, "aria-pressed": String(rating === value), onclick };
    return el("button", attributes, byId("thumb").content.cloneNode(true));
  });
  return el("div", { class: "rating" }, buttons, thanks, form);
}
