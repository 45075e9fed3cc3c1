import { el } from "./dom.js";
import { changeForm } from "./forms.js";

/** A row of controls that are all off while one of them works, with a place for what went wrong. */
function controls() {
  const body = el("div");
  const problem = el("p", { class: "error", role: "alert" });
  const node = el("footer", { class: "stack" }, body, problem);
  const run = async (work) => {
    const focused = document.activeElement;
    const buttons = [...node.querySelectorAll("button")];
    buttons.forEach((button) => (button.disabled = true));
    problem.textContent = "";
    try {
      await work();
    } catch (error) {
      problem.textContent = error.message;
      problem.scrollIntoView({ block: "nearest" });
    }
    buttons.forEach((button) => (button.disabled = false));
    if (problem.textContent) focused.focus();
  };
  return { node, run, show: (content) => body.replaceChildren(content) };
}

/** Fills in what was entered before the page or the session ended, if the form still asks the same `question`. */
function keepEntries(form, question, composer) {
  const inputs = [...form.querySelectorAll("input, select")];
  if (composer.changeForm?.question === question) {
    composer.changeForm.entries.forEach((entry, index) => Object.assign(inputs[index], entry).dispatchEvent(new Event("change")));
  }
  form.addEventListener("input", () => composer.keepChangeForm({ question, entries: inputs.map(({ value, checked }) => ({ value, checked })) }));
}

const variantFields = (skus) => ({ sku: skus, _fields: [{ name: "sku", kind: "choice", label: gettext("Item"), required: true }] });

/** Only a shopper's own chat can leave staff a task. */
export const takesQuestions = (card, chat) => card.kind === "order" && Boolean(chat.askStaff);

/** The changes that an order allows. Each opens a small form, which makes the same proposal as the model's tool. */
export function changeButtons(card, chat) {
  const { node, run, show } = controls();
  const order = card.order_number ? { order_number: card.order_number } : {};
  const openChange = async ({ tool, label, skus }, button) => {
    const fields = skus ? variantFields(skus) : await chat.api.get(`/forms?${new URLSearchParams({ tool, ...order })}`);
    open({ name: tool, label, fields, send: (input) => chat.act("actions", { tool, input }) }, button);
  };
  const openQuestion = ({ target }) => {
    const fields = { _fields: [{ name: "question", kind: "text", label: gettext("What should they do or find out?"), required: true, limits: { maxlength: 1000 } }] };
    open({ name: "question", label: target.textContent, fields, send: chat.askStaff, submit: gettext("Send to our team") }, target);
  };
  const open = ({ name, label, fields, send, submit }, button) => {
    const close = () => {
      chat.composer.keepChangeForm(undefined);
      show(row);
    };
    const onCancel = () => {
      close();
      button.focus();
    };
    const onSubmit = (read) =>
      run(async () => {
        await send({ ...order, ...read() });
        close();
        chat.transcript.scrollToEnd();
        chat.transcript.holdFocus();
      });
    const form = changeForm(label, fields, { onSubmit, onCancel, submit });
    keepEntries(form, JSON.stringify([name, order, fields]), chat.composer);
    show(form);
    form.elements[0].focus({ preventScroll: true });
    form.scrollIntoView({ block: "nearest" });
  };
  const button = (change) => el("button", { onclick: ({ target }) => run(() => openChange(change, target)) }, change.label);
  const ask = takesQuestions(card, chat) && el("button", { onclick: openQuestion }, gettext("Ask our team"));
  const row = el("div", { class: "buttons" }, (card.changes ?? []).map(button), ask);
  show(row);
  return node;
}

export function decisionButtons(card, action, chat) {
  const { node, run, show } = controls();
  const decide = (decision) => () =>
    run(async () => {
      await chat.api.post(`/actions/${action.id}/${decision}`);
      chat.transcript.holdFocus();
      await chat.poller.wake();
    });
  show(
    el(
      "div",
      { class: "buttons decisions" },
      el("button", { class: "primary", onclick: decide("confirm") }, card.buttons.confirm),
      el("button", { onclick: decide("decline") }, card.buttons.decline),
    ),
  );
  return node;
}
