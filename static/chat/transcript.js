import { renderAttachments } from "./attachments.js";
import { renderCard } from "./cards.js";
import { byId, el, setText } from "./dom.js";
import { Draft } from "./draft.js";
import { messageTime } from "./times.js";

const NEAR_THE_END_PX = 48;

export class Transcript {
  constructor(chat) {
    this.chat = chat;
    this.log = byId("log");
    this.draft = new Draft(this.log);
    this.scroller = byId("scroller");
    this.scroller.addEventListener("scroll", () => (byId("jump").hidden = this.isAtTheEnd()));
    byId("jump").addEventListener("click", () => {
      this.scrollToEnd();
      this.scroller.focus();
    });
  }

  clear() {
    this.firstSeq = null;
    this.draft.end();
    this.log.replaceChildren();
    this.show({ turns: [], busy: false, draft: "", draft_html: "" });
  }

  show({ turns, busy, draft, draft_html: html, activity }) {
    const following = this.isAtTheEnd();
    this.firstSeq ??= turns[0]?.seq ?? null;
    for (const turn of turns) this.append(turn);
    this.draft.show(draft, html);
    setText(byId("activity"), busy && !html ? activity || gettext("Thinking…") : "");
    byId("earlier-turns").hidden = !(this.firstSeq > 1);
    if (following) this.scrollToEnd();
  }

  append(turn) {
    const { card, action } = turn;
    if (card?.kind === "order") {
      // An older card of this order may show changes that it no longer allows.
      this.log.querySelector(`.card.order[data-order="${CSS.escape(card.order_number)}"] footer:not(:has(form))`)?.remove();
    }
    this.cardOf(action)?.replaceWith(renderCard(turn, this.chat));
    if (turn.author !== "customer") this.draft.end();
    (this.draft.isShowing ? this.draft.below : this.log).append(this.render(turn));
  }

  cardOf(action) {
    return action && this.log.querySelector(`[data-action="${action.id}"]`);
  }

  /** For when the button that was pressed is about to vanish, and keyboard focus with it. */
  holdFocus() {
    this.scroller.focus({ preventScroll: true });
  }

  showEarlier(turns) {
    const fromTheEnd = this.scroller.scrollHeight - this.scroller.scrollTop;
    const earlier = turns.filter((turn) => turn.seq < this.firstSeq);
    for (const turn of [...earlier].reverse()) this.log.prepend(this.render(turn));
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
      turn.attachments?.length && renderAttachments(turn.attachments, this.chat),
      turn.text && bubble(turn),
      turn.card && !this.cardOf(turn.action) && renderCard(turn, this.chat),
      speaker && (turn.text || !turn.card) && el("div", { class: "meta", "aria-live": "off" }, messageTime(turn.at), this.decorate?.(turn)),
    );
  }

  isAtTheEnd() {
    const { scrollHeight, scrollTop, clientHeight } = this.scroller;
    return scrollHeight - scrollTop - clientHeight < NEAR_THE_END_PX;
  }

  scrollToEnd() {
    this.scroller.scrollTop = this.scroller.scrollHeight;
  }
}

function bubble({ author, text, html }) {
  const node = el("div", { class: "bubble" }, text);
  if (html) {
    node.classList.toggle("prose", author === "assistant");
    node.innerHTML = html; // The server has sanitised it.
  }
  return node;
}
