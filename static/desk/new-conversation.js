import { byId } from "../chat/dom.js";
import { get, parsed, post } from "./request.js";
import { clientIdFor, readUnsent, updateUnsent } from "./unsent.js";

const TYPING_PAUSE = 250;
const BOX = ["new", "reply"];

export function offerNewConversation(started) {
  const form = byId("first-message"), found = byId("customers-found"), problem = form.querySelector("[role=alert]");
  const { q, text, send } = form.elements;
  let timer;

  const keepUnsent = () => updateUnsent(...BOX, { text: text.value, term: q.value, customer: found.querySelector(":checked")?.value });

  function restoreUnsent() {
    const unsent = readUnsent(...BOX);
    [text.value, q.value] = [unsent.text, unsent.term ?? ""];
    found.replaceChildren();
    if (q.value) findCustomers(unsent.customer);
  }

  async function findCustomers(chosen) {
    const term = q.value;
    try {
      const html = await get(`${form.dataset.customers}?${new URLSearchParams({ q: term })}`);
      if (term !== q.value) return;
      found.replaceChildren(...parsed(html).children);
      if (chosen) for (const radio of found.querySelectorAll("input")) radio.checked = radio.value === chosen;
      keepUnsent();
    } catch (error) {
      problem.textContent = error.message;
    }
  }

  q.addEventListener("input", () => {
    found.replaceChildren();
    clearTimeout(timer);
    timer = setTimeout(findCustomers, TYPING_PAUSE);
  });
  q.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && event.preventDefault());

  form.addEventListener("input", keepUnsent);
  document.querySelector("[data-sheet=new-conversation]")?.addEventListener("click", restoreUnsent);

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const body = new FormData(form);
    body.set("client_id", clientIdFor(...BOX, text.value.trim()));
    send.disabled = true;
    try {
      const { conversation } = await post(form.action, body);
      problem.textContent = "";
      updateUnsent(...BOX, { text: "", term: "", tried: null });
      form.closest("dialog").close();
      started(conversation);
    } catch (error) {
      problem.textContent = error.message;
    } finally {
      send.disabled = false;
    }
  });
}
