import { Api } from "../chat/api.js";
import { Chat } from "../chat/chat.js";
import { byId } from "../chat/dom.js";
import { sessionAccount } from "../chat/session.js";
import "./sign-out.js";
import { readUnsent, updateUnsent } from "./unsent.js";

const BOX = ["ask", "question"];
const chat = new Chat(new Api(byId("chat").dataset.api, sessionAccount()), {
  readUnsent: () => ({ ...readUnsent(...BOX), typed: readUnsent(...BOX).text }),
  writeUnsent: ({ typed, sending }) => updateUnsent(...BOX, { text: typed, sending }),
});
byId("reports").addEventListener("submit", (event) => {
  event.preventDefault();
  const { value: tool, dataset } = event.submitter;
  const input = dataset.by ? { by: dataset.by, period: event.target.elements.period.value } : {};
  chat.attempt(() => chat.act("reports", { tool, input }));
});
chat.start();
