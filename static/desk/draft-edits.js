/** Editing an answer that the assistant has drafted. What is typed is stored like a reply, so it is never lost. */
import { byId } from "../chat/dom.js";
import { readUnsent, updateUnsent } from "./unsent.js";

const entries = byId("entries");
const openId = () => byId("thread").dataset.conversation;
const editorIn = (entry) => entry?.querySelector(".draft-edit");

export const forgetEdit = (id) => updateUnsent(id, "edit", { text: "" });

/** Reopens an unfinished edit. If its draft has been dealt with meanwhile, the words move to the reply box. */
export function restoreEdit(id) {
  const { text, entry } = readUnsent(id, "edit");
  const editor = editorIn(byId(entry));
  if (!text || editor?.hidden === false) return;
  if (editor) return void ([editor.elements.text.value, editor.hidden] = [text, false]);
  forgetEdit(id);
  document.dispatchEvent(new CustomEvent("desk:insert", { detail: { conversation: id, text } }));
}

entries.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-edit]")) return;
  const editor = editorIn(target.closest(".entry"));
  editor.hidden = false;
  editor.elements.text.focus();
  editor.scrollIntoView({ block: "nearest" });
});
entries.addEventListener("input", ({ target }) => updateUnsent(openId(), "edit", { text: target.value, entry: target.closest(".entry").id }));
entries.addEventListener("keydown", (event) => {
  const { form } = event.target;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing && form?.matches(".draft-edit")) form.requestSubmit(form.querySelector(".primary"));
});
entries.addEventListener("reset", ({ target }) => {
  forgetEdit(openId());
  target.hidden = true;
  target.closest(".entry").querySelector("[data-edit]").focus();
});
