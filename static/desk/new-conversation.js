import { byId, newClientId } from "../chat/dom.js";
import { fetched, parsed } from "./repeat.js";

const TYPING_PAUSE = 250;

export function offerNewConversation(started) {
  const form = byId("first-message"), found = byId("customers-found"), problem = form.querySelector("[role=alert]");
  const { q, send } = form.elements;
  let clientId = newClientId(), timer;

  async function findCustomers() {
    const term = q.value;
    try {
      const html = await (await fetched(`${form.dataset.customers}?${new URLSearchParams({ q: term })}`)).text();
      if (term === q.value) found.replaceChildren(...parsed(html).children);
    } catch {
      problem.textContent = form.dataset.failed;
    }
  }

  q.addEventListener("input", () => {
    found.replaceChildren();
    clearTimeout(timer);
    timer = setTimeout(findCustomers, TYPING_PAUSE);
  });
  q.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && event.preventDefault());

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const body = new FormData(form);
    body.set("client_id", clientId);
    // Signing in again in another tab replaces the token that the page came with.
    const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
    if (token) body.set("csrfmiddlewaretoken", token);
    send.disabled = true;
    try {
      const { conversation, detail = "" } = await (await fetched(form.action, { method: "POST", body })).json();
      problem.textContent = detail;
      if (!conversation) return;
      clientId = newClientId();
      form.reset();
      found.replaceChildren();
      form.closest("dialog").close();
      started(conversation);
    } catch {
      problem.textContent = form.dataset.failed;
    } finally {
      send.disabled = false;
    }
  });
}
