import { byId } from "../chat/dom.js";
import { clientIdFor, readDraft, updateDraft } from "./drafts.js";
import { fetched, parsed } from "./repeat.js";
import { csrfHeader } from "./thread-requests.js";

const TYPING_PAUSE = 250;
const DRAFT = ["new", "reply"];

export function offerNewConversation(started) {
  const form = byId("first-message"), found = byId("customers-found"), problem = form.querySelector("[role=alert]");
  const { q, text, send } = form.elements;
  let timer;

  const keepDraft = () => updateDraft(...DRAFT, { text: text.value, term: q.value, customer: found.querySelector(":checked")?.value });

  function restoreDraft() {
    const draft = readDraft(...DRAFT);
    [text.value, q.value] = [draft.text, draft.term ?? ""];
    found.replaceChildren();
    if (q.value) findCustomers(draft.customer);
  }

  async function findCustomers(chosen) {
    const term = q.value;
    try {
      const html = await (await fetched(`${form.dataset.customers}?${new URLSearchParams({ q: term })}`)).text();
      if (term !== q.value) return;
      found.replaceChildren(...parsed(html).children);
      if (chosen) for (const radio of found.querySelectorAll("input")) radio.checked = radio.value === chosen;
      keepDraft();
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

  form.addEventListener("input", keepDraft);
  document.querySelector("[data-sheet=new-conversation]")?.addEventListener("click", restoreDraft);

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const body = new FormData(form);
    body.set("client_id", clientIdFor(...DRAFT, text.value.trim()));
    send.disabled = true;
    try {
      const { conversation, detail = "" } = await (await fetched(form.action, { method: "POST", headers: csrfHeader(), body })).json();
      problem.textContent = detail;
      if (!conversation) return;
      updateDraft(...DRAFT, { text: "", term: "", tried: null });
      form.closest("dialog").close();
      started(conversation);
    } catch {
      problem.textContent = form.dataset.failed;
    } finally {
      send.disabled = false;
    }
  });
}
