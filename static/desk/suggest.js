// "Suggest a reply". The text goes into the draft of the conversation that it was asked for, open or not.

const ROOT = new URL("../suggestions/", location.href);
const POLL_MS = 700;
const thread = document.querySelector("#thread");
const slot = document.querySelector("#composer-extras");
const states = new Map(); // By conversation: { kind: "working" | "done" | "failed", detail }.

class Refusal extends Error {}

async function call(url, options) {
  const response = await fetch(url, { ...options, signal: AbortSignal.timeout(15_000) });
  const body = await response.json();
  if (!response.ok) throw new Refusal(body.detail);
  return body;
}

async function fetchSuggestion(conversation, token) {
  const { url } = await call(new URL(`for/${conversation}/`, ROOT), { method: "POST", headers: { "X-CSRFToken": token } });
  for (;;) {
    // The server refuses once the time allowed has passed.
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const { text } = await call(url);
    if (text) return text;
  }
}

function attach(button, status) {
  function show() {
    const state = states.get(thread.dataset.conversation);
    button.setAttribute("aria-disabled", state?.kind === "working");
    status.classList.toggle("failed", state?.kind === "failed");
    status.textContent = state ? state.detail || button.dataset[state.kind] : "";
  }

  button.addEventListener("click", async () => {
    const { conversation } = thread.dataset;
    if (!conversation || states.get(conversation)?.kind === "working") return;
    states.set(conversation, { kind: "working" });
    show();
    try {
      const text = await fetchSuggestion(conversation, button.dataset.token);
      document.dispatchEvent(new CustomEvent("desk:insert", { detail: { conversation, text } }));
      states.set(conversation, { kind: "done" });
    } catch (error) {
      states.set(conversation, { kind: "failed", detail: error instanceof Refusal && error.message });
    }
    show();
  });
  document.addEventListener("desk:changed", () => {
    if (states.get(thread.dataset.conversation)?.kind === "done") states.delete(thread.dataset.conversation);
    show();
  });
  new MutationObserver(show).observe(thread, { attributeFilter: ["data-conversation"] });
}

const fragment = slot && (await fetch(ROOT, { redirect: "manual" }));
if (fragment?.status === 200) {
  slot.insertAdjacentHTML("beforeend", await fragment.text());
  attach(slot.querySelector("#suggest"), slot.querySelector("#suggest-status"));
}
