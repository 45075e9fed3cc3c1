/** The picker of saved replies, which the server has filled in for one conversation. */
import { byId, el } from "../chat/dom.js";
import { addressOf } from "./pane.js";
import { get } from "./request.js";

export class SavedReplies {
  panel = byId("saved-replies");
  search = this.panel.querySelector("input");
  order = this.panel.querySelector("select");
  status = this.panel.querySelector("[role=status]");

  constructor({ box, insert }) {
    Object.assign(this, { box, insert });
    this.search.addEventListener("input", () => this.draw(0));
    this.search.addEventListener("keydown", (event) => this.press(event));
    this.order.addEventListener("change", () => this.load(this.opened.id, { order: this.order.value }));
    this.panel.addEventListener("focusout", ({ relatedTarget }) => this.panel.contains(relatedTarget) || this.close());
  }

  async open(id) {
    this.panel.hidden = false;
    this.search.value = "";
    this.search.focus();
    this.offerOrders([]);
    const opened = await this.load(id, {});
    if (opened === this.opened) this.offerOrders(opened.orders, opened.order);
  }

  /** The list is emptied first, so that no reply can be chosen with another order's details. */
  async load(id, query) {
    const opened = (this.opened = { id, replies: [], orders: [], remark: gettext("Loading…") });
    this.draw(0);
    const address = addressOf(id, `replies/?${new URLSearchParams(query)}`);
    Object.assign(opened, await get(address).catch((error) => ({ remark: error.message })));
    if (opened === this.opened) this.draw(0);
    return opened;
  }

  offerOrders(orders, chosen) {
    const options = orders.map(({ number, label }) => new Option(label, number, false, number === chosen));
    this.order.replaceChildren(...(chosen ? [] : [new Option(gettext("Choose an order"), "")]), ...options);
    this.order.parentElement.hidden = !orders.length;
  }

  close() {
    this.panel.hidden = true;
  }

  draw(active) {
    const { replies, remark } = this.opened;
    const words = this.search.value.toLowerCase().split(/\s+/);
    const has = (text) => words.every((word) => text.toLowerCase().includes(word));
    this.matches = replies.filter(({ title, text }) => has(`${title} ${text}`)).sort((a, b) => has(b.title) - has(a.title));
    this.active = active;
    const options = this.matches.map((reply, n) => {
      const attributes = { id: `saved-${n}`, role: "option", "aria-selected": String(n === active), onclick: () => this.choose(reply) };
      const parts = reply.text.split(/(\{\w+\})/).map((part, index) => (index % 2 ? el("mark", {}, part) : part));
      return el("div", attributes, el("strong", {}, reply.title), el("span", {}, parts));
    });
    byId("saved-list").replaceChildren(...options);
    this.search.setAttribute("aria-activedescendant", options[active]?.id ?? "");
    options[active]?.scrollIntoView({ block: "nearest" });
    this.status.textContent = replies.length && !options.length ? gettext("No saved reply matches.") : remark;
  }

  press(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const count = this.matches.length;
    if (step && count) this.draw((this.active + step + count) % count);
    else if (event.key === "Enter") count && this.choose(this.matches[this.active]);
    else if (event.key === "Escape" || (event.key === "Backspace" && !this.search.value)) this.box.focus();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  choose({ text }) {
    this.close();
    this.insert(this.opened.id, text);
  }
}
