import { byId, setText } from "./dom.js";

/** The way to a person and back, and who the customer is talking to. */
export function addHandoff(chat, caller) {
  const presence = byId("presence");
  const assistant = presence.textContent;
  let unseen = 0;
  let isAsking = false;
  let isUrgent = false;

  byId("handoff").addEventListener("click", async () => {
    if (isAsking || byId("handoff").ariaDisabled === "true") return;
    isAsking = true;
    await chat.attempt(() => chat.act("handoff"));
    isAsking = false;
  });
  chat.askStaff = (question) => chat.act("tasks", question);
  byId("urgent").addEventListener("click", () =>
    chat.attempt(async () => {
      await chat.act("urgent");
      isUrgent = true;
      chat.composer.box.focus();
    }),
  );
  byId("resume").addEventListener("click", () => chat.attempt(() => chat.act("resume")).then(() => chat.composer.box.focus()));

  chat.addEventListener("state", ({ detail: { mode, waiting, turns, cursor } }) => {
    const withStaff = waiting ? gettext("Waiting for a person") : gettext("Talking to a person");
    setText(presence, mode === "staff" || waiting ? withStaff : assistant);
    byId("handoff").ariaDisabled = String(mode === "staff");
    byId("waiting").hidden = !(waiting && mode === "staff");
    if (mode !== "staff" || cursor === undefined) isUrgent = false;
    byId("urgent").hidden = isUrgent || !caller.isCustomer;
    if (cursor === undefined) unseen = 0;
    if (turns.some((turn) => turn.is_answer || turn.author === "system")) unseen = cursor;
    // An answer that is not reported as seen is also sent by e-mail.
    if (unseen && !document.hidden && chat.isOnScreen) {
      chat.api.post(`/conversations/${chat.id}/seen`, { seq: unseen }).catch(() => {});
      unseen = 0;
    }
  });
}
