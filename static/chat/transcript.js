import { renderAttachments } from "./attachments.js";
import { renderCard, restateReturn } from "./cards.js";
import { byId, el, setText } from "./dom.js";
import { StreamingReply } from "./streaming-reply.js";
import { messageTime } from "./times.js";

const NEAR_THE_END_PX = 48;

export class Transcript {
  height = 0; // The scroller's, as last drawn.
  returns = new Map(); // The latest card of each.

  constructor(chat) {
    this.chat = chat;
    this.log = byId("log");
    this.streaming = new StreamingReply(this.log);
    this.scroller = byId("scroller");
    this.scroller.addEventListener("scroll", () => (byId("jump").hidden = this.isAtTheEnd()));
    // An error, a tray or a longer message below takes height from the scroller. That is no reason to stop following.
    new ResizeObserver(() => {
      if (this.isAtTheEnd()) this.scrollToEnd();
      this.height = this.scroller.clientHeight;
    }).observe(this.scroller);
    byId("jump").addEventListener("click", () => {
      this.scrollToEnd();
      this.scroller.focus();
    });
  }

  clear() {
    this.firstSeq = null;
    this.returns.clear();
    this.streaming.end();
    this.log.replaceChildren();
    this.show({ turns: [], busy: false, draft: "", draft_html: "" });
  }

  show({ turns, busy, draft: text, draft_html: html, activity, waiting, mode }) {
    const following = this.isAtTheEnd();
    this.firstSeq ??= turns[0]?.seq ?? null;
    for (const turn of turns) this.append(turn);
    this.streaming.show(text, html, { withNotice: turns.some(({ author }) => author === "system") });
    // In the queue, a notice has said so already.
    const awaitsApproval = waiting && mode !== "staff" ? gettext("A member of our team will answer here.") : "";
    setText(byId("activity"), busy && !html ? activity || gettext("Thinking…") : awaitsApproval);
    byId("earlier-turns").hidden = !(this.firstSeq > 1);
    if (following) this.scrollToEnd();
  }

  append(turn) {
    const { card, action } = turn;
    if (card?.kind === "order") {
      // An older card of this order may show changes that it no longer allows.
      this.scroller.querySelector(`.card.order[data-order="${CSS.escape(card.order_number)}"] footer:not(:has(form))`)?.remove();
    }
    if (card?.return_id) {
      this.returns.set(card.return_id, card);
      restateReturn(this.scroller, card);
    }
    this.cardOf(action)?.replaceWith(renderCard(turn, this.chat));
    // The reply takes the place where it streamed, though a message that was sent meanwhile has the earlier `seq`.
    const isAssistants = turn.author === "assistant";
    (this.streaming.isShowing && !isAssistants ? this.streaming.below : this.log).append(this.render(turn));
    if (isAssistants && turn.text) this.streaming.end();
  }

  /** Whether staff have yet to decide a return, or to finish a change. */
  get awaitsDecision() {
    return Boolean(this.log.querySelector(".receipt .status.pending, .proposal .status.with_staff"));
  }

  cardOf(action) {
    return action && this.scroller.querySelector(`[data-action="${action.id}"]`);
  }

  /** For when the button that was pressed is about to vanish, and keyboard focus with it. */
  holdFocus() {
    this.scroller.focus({ preventScroll: true });
  }

  showEarlier(turns) {
    const fromTheEnd = this.scroller.scrollHeight - this.scroller.scrollTop;
    const earlier = turns.filter((turn) => turn.seq < this.firstSeq);
    for (const turn of [...earlier].reverse()) {
      this.log.prepend(this.render(turn));
      for (const card of this.returns.values()) restateReturn(this.log.firstChild, card);
      if (turn.card?.return_id && !this.returns.has(turn.card.return_id)) this.returns.set(turn.card.return_id, turn.card);
    }
    this.firstSeq = earlier[0]?.seq ?? this.firstSeq;
    byId("earlier-turns").hidden = !(this.firstSeq > 1);
    this.scroller.scrollTop = this.scroller.scrollHeight - fromTheEnd;
  }

  render(turn) {
    const speaker = { customer: gettext("You"), assistant: gettext("Assistant"), staff: gettext("Staff") }[turn.author];
    return el(
      "div",
      { class: `turn ${turn.author}`, "data-seq": turn.seq },
      speaker && el("span", { class: turn.author === "staff" ? "byline" : "unseen" }, speaker),
      turn.attachments?.length && !turn.card?.shipping_label && renderAttachments(turn.attachments, this.chat),
      turn.text && bubble(turn),
      turn.card && !this.cardOf(turn.action) && renderCard(turn, this.chat),
      speaker && (turn.text || !turn.card) && el("div", { class: "meta", "aria-live": "off" }, messageTime(turn.at), this.decorate?.(turn)),
    );
  }

  isAtTheEnd() {
    const { scrollHeight, scrollTop, clientHeight } = this.scroller;
    return scrollHeight - scrollTop - Math.max(clientHeight, this.height) < NEAR_THE_END_PX;
  }

  scrollToEnd() {
    this.scroller.scrollTop = this.scroller.scrollHeight;
    document.dispatchEvent(new Event("page-moved")); // See presses.js.
  }
}

function bubble({ author, text, html }) {
  const node = el("div", { class: "bubble" }, text);
  node.classList.toggle("lines", text.includes("\n"));
  if (html) {
    node.classList.toggle("prose", author === "assistant");
    node.innerHTML = html; // The server has sanitised it.
  }
  return node;
}
