import { byId, el } from "./dom.js";
import { asDayAndTime } from "./times.js";

/** The list of earlier conversations. */
export class ConversationList {
  constructor(chat) {
    this.chat = chat;
    this.known = [];
    byId("more-conversations").addEventListener("click", () => chat.attempt(() => this.load(this.page + 1)));
  }

  async load(page = 1) {
    if (this.chat.api.identity.isNobody) return;
    const { results, next } = await this.chat.api.get(`/conversations?page=${page}`);
    const all = [...(page > 1 ? this.known : []), ...results.filter((conversation) => conversation.title)];
    this.known = [...new Map(all.map((conversation) => [conversation.id, conversation])).values()];
    this.page = page;
    byId("more-conversations").hidden = !next;
    byId("conversations").replaceChildren(...this.known.map((conversation) => this.entry(conversation)));
    this.markCurrent();
  }

  entry({ id, title, updated_at: updated, has_unread: hasUnread }) {
    const onclick = (event) => {
      event.preventDefault();
      this.chat.open(id);
    };
    const mark = hasUnread && el("b", { class: "unread-mark" }, gettext("New reply"));
    const link = el("a", { href: `#${id}`, onclick }, el("span", {}, title), el("small", {}, asDayAndTime(new Date(updated)), mark));
    return el("li", {}, link);
  }

  get unreadElsewhere() {
    return this.known.filter((conversation) => conversation.has_unread).length;
  }

  markCurrent() {
    for (const conversation of this.known) if (conversation.id === this.chat.id) conversation.has_unread = false;
    for (const link of byId("conversations").querySelectorAll("a")) {
      link.ariaCurrent = link.hash === `#${this.chat.id}` ? "true" : null;
      if (link.ariaCurrent) link.querySelector(".unread-mark")?.remove();
    }
  }
}
