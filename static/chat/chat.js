import { Composer } from "./composer.js";
import { ConversationList } from "./conversations.js";
import { byId, el, setText } from "./dom.js";
import { Poller } from "./poller.js";
import { Transcript } from "./transcript.js";
import { addUnreadMarks } from "./unread.js";

const STILL_CURRENT_MS = 60 * 60 * 1000;
const idInAddress = () => location.hash.match(/^#([0-9a-f-]{36})$/)?.[1];

/** Ties the parts of the page to the conversation that is open. Emits "state" after each poll, and "writing". */
export class Chat extends EventTarget {
  constructor(api, keeper) {
    super();
    this.api = api;
    this.isOnScreen = true;
    this.transcript = new Transcript(this);
    this.list = new ConversationList(this);
    this.composer = new Composer(this, keeper);
    addUnreadMarks(this);
    for (const button of document.querySelectorAll("[data-say]")) {
      button.addEventListener("click", () => this.say(button.textContent));
    }
    byId("new-conversation").addEventListener("click", () => {
      this.open(null);
      this.composer.box.focus();
    });
    byId("new-conversation").disabled = false; // A press before now would have been lost.
    byId("earlier-turns").addEventListener("click", () => this.attempt(() => this.showEarlier()));
    addEventListener("hashchange", () => this.open(idInAddress()));
    addEventListener("online", () => this.poller?.wake());
    addEventListener("focus", () => this.poller?.wake());
    document.addEventListener("visibilitychange", () => document.hidden || this.poller?.wake());
  }

  async start(preferredId) {
    if (idInAddress()) this.open(idInAddress());
    await this.attempt(() => this.list.load());
    // One may be open already. Null is a new one, which was asked for meanwhile.
    if (this.id === undefined) this.openCurrent(preferredId);
    this.composer.reportCutShort();
  }

  openCurrent(preferredId) {
    const isCurrent = ({ mode, updated_at: updated }) =>
      mode === "staff" || (mode !== "closed" && Date.now() - new Date(updated) < STILL_CURRENT_MS);
    this.open((this.list.known.find(({ id }) => id === preferredId) ?? this.list.known.find(isCurrent))?.id);
  }

  open(id) {
    this.poller?.stop();
    this.id = id ?? null;
    history.replaceState(null, "", id ? `#${id}` : location.pathname + location.search);
    if (byId("sidebar").matches(":popover-open")) byId("sidebar").hidePopover();
    byId("welcome").hidden = Boolean(id);
    this.complain("");
    this.transcript.clear();
    this.list.markCurrent();
    this.dispatchEvent(new CustomEvent("state", { detail: { mode: "assistant", turns: [] } }));
    const listeners = { onState: (state) => this.show(state), onError: (error) => this.pollFailed(error) };
    this.poller = id ? new Poller(this.api, id, listeners) : null;
    this.poller?.wake();
  }

  show(state) {
    this.state = state;
    setText(byId("connection"), "");
    byId("welcome").hidden = state.cursor > 0;
    this.transcript.show(state);
    for (const turn of state.turns) this.composer.arrived(turn);
    if (state.turns.length && !this.list.known.some(({ id }) => id === this.id)) this.list.load().catch(() => {});
    this.dispatchEvent(new CustomEvent("state", { detail: state }));
  }

  pollFailed(error) {
    if (error.status === 404) return this.open(null);
    const lost = gettext("Connection lost. Reconnecting…");
    setText(byId("connection"), error.isTransient ? lost : gettext("You are signed out. Reload the page to sign in again."));
  }

  async showEarlier() {
    const { id } = this;
    const { turns } = await this.api.get(`/conversations/${id}/turns?before=${this.transcript.firstSeq}`);
    if (id === this.id) this.transcript.showEarlier(turns);
  }

  say(text) {
    this.composer.send(text);
    this.transcript.holdFocus();
  }

  /** Resolves to the message as it is stored. If `mayDiffer()`, that may be an earlier try with the same `client_id`. */
  async post(message, mayDiffer) {
    const id = await this.ensureConversation();
    const attachments = message.attachments.map((file) => file.id);
    const { seq } = await this.api.post(`/conversations/${id}/messages`, { ...message, attachments });
    const stored = mayDiffer() ? (await this.api.get(`/conversations/${id}/turns?before=${seq + 1}`)).turns.at(-1) : { ...message, seq };
    if (id !== this.id) return stored; // Another conversation was opened meanwhile.
    this.showSent(stored);
    this.follow();
    return stored;
  }

  /** The server holds the next poll until there is news, so the page shows its own message by itself. */
  showSent(message) {
    if (this.poller?.cursor !== message.seq - 1) return;
    this.poller.cursor = message.seq;
    const mode = this.state.mode === "staff" ? "staff" : "assistant";
    const turns = [{ ...message, author: "customer", at: new Date() }];
    this.show({ ...this.state, turns, cursor: message.seq, mode, busy: mode === "assistant" });
  }

  /** Posts to the open conversation, starting one if there is none, and shows what comes of it. */
  async act(route, body) {
    const id = await this.ensureConversation();
    await this.api.post(`/conversations/${id}/${route}`, body);
    if (id === this.id) this.follow();
  }

  follow() {
    this.transcript.scrollToEnd();
    this.poller?.wake();
  }

  /** The id of the conversation that is about to be written to. Two quick presses on an empty page share one new one. */
  async ensureConversation() {
    if (!this.id) this.starting ??= this.api.post("/conversations").finally(() => (this.starting = null));
    const id = this.id ?? (await this.starting).id;
    if (!this.id) this.open(id);
    this.dispatchEvent(new CustomEvent("writing", { detail: id }));
    return id;
  }

  async attempt(work) {
    try {
      this.complain("");
      await work();
    } catch (error) {
      this.complain(error.message, error.isTransient && (() => this.attempt(work)));
    }
  }

  complain(message, retry) {
    byId("problem").replaceChildren(...[message, retry && el("button", { onclick: retry }, gettext("Try again"))].filter(Boolean));
  }
}
