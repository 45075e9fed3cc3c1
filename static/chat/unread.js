import { byId, el } from "./dom.js";

const LIST_REFRESH_MS = 30000;

/** Draws a line above the first answer that came while the customer was not looking. */
export function addUnreadMarks(chat) {
  const line = el("p", { class: "unread-line" }, gettext("New messages"));
  let hasBeenSeen = false;
  let isOpening = true;

  chat.addEventListener("state", ({ detail: { turns, cursor, seen_seq: seen } }) => {
    const isLooking = !document.hidden && chat.isOnScreen;
    const isNews = ({ author, seq, is_answer: isAnswer }) =>
      isOpening ? isAnswer && seq > seen : author !== "customer" && !(isLooking && (!isAnswer || chat.transcript.isAtTheEnd()));
    if (turns.some(({ author }) => author === "customer")) line.remove();
    const first = turns.find(isNews);
    if (first && (!line.isConnected || hasBeenSeen)) {
      const following = chat.transcript.isAtTheEnd();
      byId("scroller").querySelector(`[data-seq="${first.seq}"]`).before(line);
      hasBeenSeen = false;
      if (following) chat.transcript.scrollToEnd();
    }
    hasBeenSeen ||= isLooking && chat.transcript.isAtTheEnd();
    isOpening = cursor === undefined;
  });

  // Only the open conversation is polled, so the list is what tells of an answer in another.
  const refresh = () => {
    const hasOthers = chat.list.known.some(({ id }) => id !== chat.id);
    if (hasOthers && !document.hidden && chat.list.page === 1) chat.list.load().catch(() => {});
  };
  setInterval(refresh, LIST_REFRESH_MS);
  document.addEventListener("visibilitychange", refresh);
}
