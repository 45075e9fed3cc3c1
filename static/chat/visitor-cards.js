import { byId, el, setText } from "./dom.js";

/** The forms of the sign-in card and the contact card. What is typed in them goes to the server, never to the model. */
export function addVisitorCards(chat, caller) {
  let canMail;
  const post = (route, body) => chat.api.post(`/conversations/${chat.id}/${route}`, body);

  function askForAddress(email) {
    const input = emailInput(email);
    return form(gettext("E-mail address"), input, gettext("Send me a code"), async (node) => {
      await post("verifications", { email: input.value });
      // A phone may reload the page while its owner looks for the code.
      caller.tab.set("code-asked", { id: chat.id, email: input.value });
      replace(node, askForCode(input.value));
    });
  }

  function askForCode(email) {
    const input = el("input", { inputmode: "numeric", autocomplete: "one-time-code", required: true });
    const note = el("p", { role: "status" }, interpolate(gettext("If %s is on an order of ours, a code is on its way."), [email]));
    const node = form(gettext("Code"), input, gettext("Sign in"), () => confirm(node, email, { code: input.value }));
    const resend = () =>
      attempt(node, async () => {
        await post("verifications", { email });
        setText(note, interpolate(gettext("A new code is on its way to %s. Only the newest one works."), [email]));
        input.value = "";
        input.focus();
      });
    node.prepend(note);
    node.append(el("div", { class: "others" }, link(gettext("Send a new code"), resend), link(gettext("Use another address"), () => startAgain(node, email))));
    return node;
  }

  function askForAccount(email, code, accounts) {
    const choose = (account) => attempt(node, () => confirm(node, email, { code, account }));
    const node = el(
      "form",
      { class: "visitor-form", "aria-labelledby": "which-account" },
      el("strong", { id: "which-account" }, gettext("Which orders do you need help with?")),
      el("p", {}, gettext("This address has an account with us, and was also used to order as a guest. To see the other orders later, sign in again.")),
      accounts.map(({ kind, label }) => el("button", { type: "button", class: "account", onclick: () => choose(kind) }, label)),
      el("p", { class: "error", role: "alert" }),
      el("div", { class: "others" }, link(gettext("Start again"), () => startAgain(node, email))),
    );
    return node;
  }

  async function confirm(node, email, proof) {
    // A poll made as the visitor would be told that there is no such conversation, once the code is accepted.
    chat.poller.stop();
    try {
      const answer = await post("verifications/confirm", proof);
      if (answer.accounts) return replace(node, askForAccount(email, proof.code, answer.accounts));
      await caller.verify(answer);
    } finally {
      chat.poller?.wake();
    }
    caller.tab.forget("code-asked");
    show();
    chat.composer.box.focus();
  }

  function startAgain(node, email) {
    caller.tab.forget("code-asked");
    replace(node, askForAddress(email));
  }

  function signInForm() {
    const asked = caller.tab.get("code-asked");
    return asked?.id === chat.id ? askForCode(asked.email) : askForAddress();
  }

  function contactForm() {
    const input = emailInput();
    return form(gettext("E-mail address"), input, gettext("Save"), async (node) => {
      const card = node.closest(".card");
      await post("contact", { email: input.value });
      caller.browser.set("contact-left", chat.id);
      show();
      card.querySelector(".settled")?.focus({ preventScroll: true });
    });
  }

  /** Only the latest card of a kind has a form, and none has once its question is settled. */
  function fill(kind, build, outcome) {
    const cards = [...byId("log").querySelectorAll(`.card.${kind}`)];
    for (const card of cards) {
      const isLive = build && !outcome && card === cards.at(-1);
      if (!isLive) card.querySelector("form")?.remove();
      else if (!card.querySelector("form")) card.append(build());
      if (outcome && !card.querySelector(".settled")) card.append(el("p", { class: "settled", role: "status", tabindex: "-1" }, outcome));
    }
  }

  function show(turns = []) {
    for (const { card } of turns) if (card?.kind === "sign_in") canMail = card.by_code;
    const following = chat.transcript.isAtTheEnd();
    const isReachable = caller.isCustomer || caller.browser.get("contact-left") === chat.id;
    fill("sign_in", canMail && signInForm, caller.isCustomer && gettext("You are signed in."));
    fill("contact", contactForm, isReachable && gettext("If you have left by then, we will e-mail you the answer."));
    if (following) chat.transcript.scrollToEnd();
  }

  chat.addEventListener("state", ({ detail }) => show(detail.turns));
}

const emailInput = (value) => el("input", { type: "email", autocomplete: "email", maxlength: 200, required: true, value });

const link = (text, onclick) => el("button", { type: "button", class: "quiet", onclick }, text);

function form(label, input, action, work) {
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(node, () => work(node));
  };
  const node = el(
    "form",
    { class: "visitor-form", onsubmit },
    el("label", {}, label, input),
    el("p", { class: "error", role: "alert" }),
    el("button", { class: "primary" }, action),
  );
  return node;
}

async function attempt(node, work) {
  if (node.ariaBusy) return;
  node.ariaBusy = "true";
  setText(node.querySelector(".error"), "");
  try {
    await work();
  } catch (error) {
    setText(node.querySelector(".error"), error.message);
  } finally {
    node.ariaBusy = null;
  }
}

function replace(node, next) {
  node.replaceWith(next);
  next.querySelector("input, button").focus();
  next.scrollIntoView({ block: "nearest" });
}
