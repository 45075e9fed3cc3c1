/** The inbox's right pane: paging through orders, and the dialog in which staff make a change. */
import { byId, el, newClientId } from "../chat/dom.js";
import { changeForm } from "../chat/forms.js";
import { get, postJson, RequestError } from "./request.js";

const aside = byId("orders");

/** In the words of this pane, which has no text to keep. */
function explain(error) {
  if (!(error instanceof RequestError) || error.isFinal) return error.message;
  if (error.needsSignIn) return gettext("Your session has ended. Sign in again in another tab, then try again.");
  return gettext("That did not get through. Try again: nothing is done twice.");
}

class ChangeDialog {
  /** It keeps the routes of the conversation that it was opened in, whatever the pane shows later. */
  constructor(routes, tool, label, order) {
    Object.assign(this, { routes, tool, label, order });
    this.body = el("div");
    this.problem = el("p", { class: "problem", role: "alert" });
    const close = el("button", { type: "button", class: "close", "aria-label": gettext("Close"), onclick: () => this.node.close() }, "×");
    const title = el("h2", { id: "order-dialog-title" }, [label, order].filter(Boolean).join(" · "));
    const attributes = { class: "order-dialog", "aria-labelledby": title.id, onclose: () => this.node.remove() };
    // The inbox's shortcuts must not act on the conversation behind it.
    this.node = el("dialog", { ...attributes, onkeydown: (event) => event.stopPropagation() }, el("header", {}, title, close), this.problem, this.body);
    document.body.append(this.node);
    this.node.showModal();
    this.attempt(() => this.loadForm());
  }

  async attempt(step) {
    if (this.node.ariaBusy) return;
    this.node.ariaBusy = "true";
    this.problem.textContent = "";
    try {
      await step();
    } catch (error) {
      this.problem.textContent = explain(error);
      this.problem.scrollIntoView({ block: "nearest" });
    }
    this.node.ariaBusy = null;
  }

  show(content) {
    this.problem.textContent = "";
    this.body.replaceChildren(content);
    (content.querySelector("input, select") ?? content).focus();
  }

  async loadForm() {
    const query = new URLSearchParams({ tool: this.tool, order_number: this.order ?? "" });
    this.form = changeForm(this.label, await get(`${this.routes.form}?${query}`), {
      onSubmit: (values) => this.attempt(() => this.showTerms({ ...values(), order_number: this.order })),
      onCancel: () => this.node.close(),
    });
    // The browser would offer the agent's own address.
    for (const input of this.form.querySelectorAll("input")) input.autocomplete = "off";
    this.show(this.form);
  }

  async showTerms(input) {
    const asked = { tool: this.tool, input };
    const { title, rows, warning, seen, needs_review } = await postJson(this.routes.terms, asked);
    const agreed = { ...asked, seen, client_id: newClientId() };
    const make = (apply_now) => () => this.attempt(() => this.make({ ...agreed, apply_now }));
    this.show(
      el(
        "section",
        { class: "terms", tabindex: -1, "aria-label": title },
        el("p", {}, interpolate(gettext("The customer sees these terms for “%s”."), [title])),
        el("dl", {}, rows.flatMap(([label, value]) => [el("dt", {}, label), el("dd", {}, value)])),
        warning && el("p", { class: "caution" }, warning),
        needs_review && el("p", { class: "caution" }, gettext("This makes a request, which staff then decide or finish.")),
        el(
          "div",
          { class: "buttons" },
          el("button", { class: "primary", onclick: make(true) }, gettext("Apply now")),
          el("button", { onclick: make(false) }, gettext("Send to the customer to confirm")),
          el("button", { onclick: () => this.show(this.form) }, gettext("Back")),
        ),
      ),
    );
  }

  async make(agreed) {
    await postJson(this.routes.make, agreed);
    this.node.close();
    document.dispatchEvent(new CustomEvent("desk:changed"));
  }
}

// The pane is drawn anew with each message, so what the agent has paged to and opened is kept here.
let view = {};
const pane = () => aside.querySelector("[data-pane]");

function reopenOrders() {
  for (const order of aside.querySelectorAll("[data-order]")) order.open = view.open.get(order.dataset.order) ?? order.open;
}

async function showPage(page) {
  const list = aside.querySelector(".order-list");
  view.page = page;
  try {
    list.innerHTML = await get(`${pane().dataset.orders}?page=${page}`);
    reopenOrders();
  } catch (error) {
    list.querySelector(".problem")?.remove();
    list.append(el("p", { class: "problem", role: "alert" }, explain(error)));
  }
  return list;
}

function restoreView() {
  const conversation = pane()?.dataset.pane;
  if (conversation !== view.conversation) view = { conversation, page: 1, open: new Map() };
  if (view.page > 1) showPage(view.page);
  else reopenOrders();
}

new MutationObserver(restoreView).observe(aside, { childList: true });
restoreView();

aside.addEventListener("click", async ({ target }) => {
  const order = target.closest("[data-order]");
  const { change, ordersPage } = target.dataset;
  if (target.closest("summary")) view.open.set(order.dataset.order, !order.open);
  if (change) new ChangeDialog({ ...pane().dataset }, change, target.textContent, order?.dataset.order);
  if (ordersPage) (await showPage(Number(ordersPage))).focus();
});
