import { Chat } from "./chat.js";
import { byId, el, setText } from "./dom.js";
import { addHandoff } from "./handoff.js";
import { addRatings } from "./ratings.js";
import { addVisitorCards } from "./visitor-cards.js";

const HOUR_MS = 60 * 60 * 1000;
const WEEK_MS = 7 * 24 * HOUR_MS;

/** The chat that a shopper gets, on the stand-alone page and in the widget alike. */
export function customerChat(caller) {
  const chat = new Chat(caller.api, caller);
  chat.addEventListener("writing", ({ detail: conversation }) => caller.noteWriting(conversation));
  caller.addEventListener("unsent", () => chat.composer.restore());
  addHandoff(chat, caller);
  addRatings(chat);
  addVisitorCards(chat, caller);
  addSignOut(caller);
  addEndChat(chat, caller);
  addVisitorsChatNote(caller);
  rememberPlace(chat, caller.browser);
  return chat;
}

export async function resume(chat, caller) {
  const isWanted = caller.browser.get("visitor") || caller.browser.get("conversation")?.until > Date.now();
  await caller.claim();
  await chat.start(isWanted && caller.browser.get("conversation")?.id);
}

function addSignOut(caller) {
  async function show() {
    byId("signed-in").hidden = !caller.verified;
    if (byId("signed-out")) byId("signed-out").hidden = caller.isCustomer;
    const me = caller.verified && (await caller.api.get("/me").catch(() => null));
    if (me?.name) setText(byId("signed-in-as"), interpolate(gettext("Signed in as %s"), [me.name]));
  }
  byId("sign-out").addEventListener("click", () => caller.signOut());
  caller.addEventListener("change", show);
  show();
}

/** A visitor's way to leave nothing for the next user of this browser. */
function addEndChat(chat, caller) {
  const button = el("button", { class: "quiet", onclick: () => caller.endChat() }, gettext("End chat"));
  const bar = el("p", { class: "account-bar" }, el("span", {}, gettext("This browser remembers your chat.")), button);
  const show = () => (bar.hidden = caller.isCustomer || caller.isNobody);
  byId("signed-in").after(bar);
  chat.addEventListener("state", show);
  caller.addEventListener("change", show);
  show();
}

/** Says how to reach a chat that has not come along to the account, and shows nothing of it. */
function addVisitorsChatNote(caller) {
  const text = gettext("This browser also has a chat that was written before you signed in. If it is yours, sign out to open it.");
  const notes = [byId("welcome"), byId("conversations").parentElement].map((place) =>
    place.appendChild(el("p", { class: "visitors-chat", hidden: true }, text)),
  );
  caller.addEventListener("change", () => notes.forEach((note) => (note.hidden = !caller.hasVisitorsChat)));
}

/** Keeps which conversation is open, how far it is read, and until when an answer is worth watching for. Emits "unread". */
function rememberPlace(chat, browser) {
  let answers = [];
  chat.addEventListener("state", ({ detail: { turns, cursor, mode } }) => {
    if (cursor === undefined) answers = [];
    answers.push(...turns.filter((turn) => turn.is_answer).map(({ seq }) => seq));
    const kept = browser.get("conversation");
    const place = { ...(kept?.id === chat.id ? kept : { id: chat.id, read: cursor }) };
    if (chat.isOnScreen && !document.hidden) place.read = cursor ?? place.read;
    const unread = answers.filter((seq) => seq > place.read).length;
    if (turns.length) {
      place.until = new Date(turns.at(-1).at).getTime() + (mode === "staff" || chat.transcript.awaitsDecision || unread ? WEEK_MS : HOUR_MS);
      if (JSON.stringify(place) !== JSON.stringify(kept)) browser.set("conversation", place);
    } else if (kept?.id === chat.id && place.read > kept.read) browser.set("conversation", place);
    chat.dispatchEvent(new CustomEvent("unread", { detail: unread + chat.list.unreadElsewhere }));
  });
  byId("new-conversation").addEventListener("click", () => browser.forget("conversation"));
}
