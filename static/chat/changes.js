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

/** The changes that an order allows. Each opens a small form, which makes the same proposal as the model's tool. */
export function changeButtons(card, chat) {
  const { node, run, show } = controls();
  const order = card.order_number ? { order_number: card.order_number } : {};
  const open = async ({ tool, label }, button) => {
    const fields = await chat.api.get(`/forms?${new URLSearchParams({ tool, ...order })}`);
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
        await chat.act("actions", { tool, input: { ...order, ...read() } });
        close();
        chat.transcript.scrollToEnd();
        chat.transcript.holdFocus();
      });
    const form = changeForm(label, fields, { onSubmit, onCancel });
    keepEntries(form, JSON.stringify([tool, order, fields]), chat.composer);
    show(form);
    form.elements[0].focus({ preventScroll: true });
    form.scrollIntoView({ block: "nearest" });
  };
  const button = (change) => el("button", { onclick: ({ target }) => run(() => open(change, target)) }, change.label);
  const row = el("div", { class: "buttons" }, card.changes.map(button));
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
