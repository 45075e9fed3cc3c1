// The owner's chat with the draft, drawn with the chat page's own cards.
import { renderCard } from "../chat/cards.js";
import { byId, el, setText } from "../chat/dom.js";
import { get, post } from "../desk/request.js";

const POLL_MS = 500;
const host = byId("tried");
const log = host.shadowRoot.getElementById("log");
const waiting = host.shadowRoot.getElementById("waiting");
const calls = byId("calls");
const form = byId("try-composer");
const box = form.elements.text;
const problem = form.querySelector(".problem");
let drawn = 0; // How many exchanges.
let asked = null; // The message on screen that has no answer yet.
let queue = follow(() => get(form.action));

const bubble = (author, text) => el("div", { class: `turn ${author}` }, el("div", { class: "bubble" }, text));

function answer({ html, card }) {
  if (card) return el("div", { class: "turn" }, inertCard(card));
  const words = el("div", { class: "bubble prose" });
  words.innerHTML = html; // Sanitised on the server.
  for (const link of words.querySelectorAll("a")) link.target = "_blank";
  return el("div", { class: "turn" }, words);
}

/** Buttons that only write a message work. Those that would change something are off. */
function inertCard({ changes = [], buttons = {}, more, ...card }) {
  const node = renderCard({ card }, { say });
  const labels = [...changes.map((change) => change.label), ...Object.values(buttons)];
  if (labels.length) {
    const row = el("div", { class: "buttons" }, labels.map((label) => el("button", { disabled: true }, label)));
    node.append(el("footer", { class: "stack" }, row, el("small", {}, gettext("These buttons are off while you try it."))));
  }
  return node;
}

const call = ({ tool, input, result, is_error }) =>
  el(
    "details",
    { class: "tried-call" },
    el("summary", {}, el("strong", { class: is_error && "failed" }, tool), " ", el("code", {}, JSON.stringify(input))),
    el("pre", {}, result),
  );

function steps(exchange) {
  const cost = exchange.cost ? `$${exchange.cost.toFixed(4)}` : "";
  const rounds = interpolate(gettext("Rounds: %s"), [exchange.rounds]);
  return el(
    "section",
    {},
    el("h3", {}, exchange.message),
    exchange.calls.map(call),
    !exchange.calls.length && el("p", { class: "hint" }, gettext("No tool was called.")),
    exchange.handoff && el("p", {}, interpolate(gettext("Staff would be told: %s"), [exchange.handoff])),
    el("p", { class: "hint" }, [rounds, cost].filter(Boolean).join(" · ")),
  );
}

function draw({ exchanges, unanswered, is_waiting }) {
  const before = log.childElementCount;
  for (const exchange of exchanges.slice(drawn)) {
    if (!asked) log.append(bubble("customer", exchange.message));
    asked = null;
    log.append(...exchange.shown.map(answer));
    if (exchange.error) log.append(bubble("system", el("span", { class: "error" }, exchange.error)));
    if (exchange.handoff !== null) log.append(bubble("system", gettext("A person would take over here.")));
    if (!drawn) calls.replaceChildren();
    calls.append(steps(exchange));
    calls.scrollTop = calls.scrollHeight;
    drawn += 1;
  }
  if (is_waiting && !asked) {
    asked = bubble("customer", unanswered);
    log.append(asked);
  } else if (unanswered && !is_waiting) {
    asked?.remove();
    asked = null;
    box.value ||= unanswered;
    problem.textContent = gettext("No answer came from the worker. Please send it again.");
  }
  setText(waiting, is_waiting ? gettext("Answering…") : "");
  byId("save-case").hidden = !drawn;
  if (log.childElementCount !== before) host.scrollTop = host.scrollHeight;
}

/** Draws the state that `begin` fetches, and goes on until no answer is owed. */
async function follow(begin) {
  problem.textContent = "";
  try {
    let state = await begin();
    draw(state);
    while (state.is_waiting) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      state = await get(form.action).catch((error) => (error.status ? Promise.reject(error) : state));
      draw(state);
    }
  } catch (error) {
    problem.textContent = error.message;
    setText(waiting, "");
  }
}

async function send(text) {
  try {
    return await post(form.action, new URLSearchParams({ text }));
  } catch (error) {
    box.value ||= text;
    throw error;
  }
}

/** A message waits its turn behind the one that is being answered. */
function say(text) {
  queue = queue.then(() => follow(() => send(text)));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  say(box.value);
  box.value = "";
});
box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});
for (const control of form.elements) control.disabled = false;
box.focus();
