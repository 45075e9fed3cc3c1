import { byId, el } from "./dom.js";

const LIST_REFRESH_MS = 30000;

/** Draws a line above the first answer that came while the customer was not looking. */
export function addUnreadMarks(chat) {
  const line = el("p", { class: "unread-line" }, gettext("New messages"));
  let hasBeenSeen = false;
  let isOpening = true;

  chat.addEventListener("state", ({ detail: { turns, cursor, seen_seq: seen } }) => {
    const isLooking = !document.hidden && chat.isOnScreen;
    const isNews = ({ author, seq }) =>
      isOpening
        ? author === "staff" && seq > seen
        : author !== "customer" && !(isLooking && (author !== "staff" || chat.transcript.isAtTheEnd()));
    if (turns.some(({ author }) => author === "customer")) line.remove();
    const first = turns.find(isNews);
    if (first && (!line.isConnected || hasBeenSeen)) {
      const following = chat.transcript.isAtTheEnd();
      byId("log").querySelector(`[data-seq="${first.seq}"]`).before(line);
      hasBeenSeen = false;
      if (following) chat.transcript.scrollToEnd();
    }
    hasBeenSeen ||= isLooking && chat.transcript.isAtTheEnd();
    isOpening = cursor === undefined;
  });

  // Only the open conversation is polled, so the list is what tells of an answer in another.
  const refresh = () => {
    const awaitsStaff = chat.list.known.some(({ id, mode }) => mode === "staff" && id !== chat.id);
    if (awaitsStaff && !document.hidden && chat.list.page === 1) chat.list.load().catch(() => {});
  };
  setInterval(refresh, LIST_REFRESH_MS);
  document.addEventListener("visibilitychange", refresh);
}
