import { changeButtons, decisionButtons } from "./changes.js";
import { el } from "./dom.js";

/** Every word of a card comes from the server, already in the conversation's language. */
export function renderCard({ card, action }, chat) {
  return el(
    "article",
    { class: `card ${card.kind}`, "data-order": card.order_number, "data-action": action?.id },
    el("header", {}, el("h3", {}, card.title), card.status && status(card.status)),
    (card.picture || card.description) && about(card),
    card.items?.length && el("ul", { class: "items" }, card.items.map(item)),
    card.facts?.length && el("dl", { class: "facts" }, card.facts.map(fact)),
    card.timeline?.length && el("ol", { class: "timeline" }, card.timeline.map(trackingEvent)),
    card.orders && el("ul", { class: "order-list" }, card.orders.map((order) => orderChoice(order, chat))),
    card.rows?.length && table(card),
    card.links?.length && el("ul", { class: "links" }, card.links.map(({ url, label }) => el("li", {}, el("a", { href: url, target: "_blank", rel: "noreferrer" }, label)))),
    card.hint && el("p", { class: "hint" }, card.hint),
    card.changes?.length && changeButtons(card, chat),
    action?.status === "pending" && decisionButtons(card, action, chat),
  );
}

const status = ({ code, label }) => el("span", { class: `status ${code.replace(/\W/g, "")}` }, label);

const fact = ({ label, value, is_total }) => el("div", { class: is_total && "total" }, el("dt", {}, label), el("dd", {}, value));

const about = ({ picture, description }) =>
  el(
    "div",
    { class: "about" },
    picture && el("img", { referrerpolicy: "no-referrer", alt: "", onerror: (event) => event.target.remove(), src: picture }),
    description && el("p", {}, description),
  );

const item = ({ name, options, quantity, price, unit_price, paid, shipped }) =>
  el(
    "li",
    {},
    el("span", {}, name),
    el("span", { class: "amount" }, price),
    el("small", {}, options),
    el("small", { class: "amount" }, unit_price ? `${quantity} × ${unit_price}` : `× ${quantity}`),
    paid && el("small", { class: "note" }, paid),
    shipped && el("span", { class: "note status" }, shipped),
  );

const trackingEvent = ({ time, place, description }) =>
  el("li", {}, description, el("small", {}, [time, place].filter(Boolean).join(" · ")));

const table = ({ title, columns, rows }) =>
  el(
    "div",
    { class: "rows", tabindex: 0, role: "region", "aria-label": title },
    el(
      "table",
      {},
      el("tr", {}, columns.map((column) => el("th", {}, column))),
      rows.map((row) => el("tr", {}, row.map((cell) => el("td", {}, cell)))),
    ),
  );

const orderChoice = (order, chat) =>
  el(
    "li",
    {},
    el(
      "button",
      { onclick: () => chat.say(order.number) },
      el("span", {}, `${order.number} · ${order.total}`, el("small", {}, order.summary)),
      status(order.status),
    ),
  );
