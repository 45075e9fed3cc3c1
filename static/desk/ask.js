import { Api } from "../chat/api.js";
import { Chat } from "../chat/chat.js";
import { byId } from "../chat/dom.js";
import { sessionAccount } from "../chat/session.js";
import { readDraft, updateDraft } from "./drafts.js";
import "./sign-out.js";

const DRAFT = ["ask", "question"];
const chat = new Chat(new Api(byId("chat").dataset.api, sessionAccount()), {
  readDraft: () => ({ ...readDraft(...DRAFT), typed: readDraft(...DRAFT).text }),
  writeDraft: ({ typed, sending }) => updateDraft(...DRAFT, { text: typed, sending }),
});
byId("reports").addEventListener("submit", (event) => {
  event.preventDefault();
  const { value: tool, dataset } = event.submitter;
  const input = dataset.by ? { by: dataset.by, period: event.target.elements.period.value } : {};
  chat.attempt(() => chat.act("reports", { tool, input }));
});
chat.start();
