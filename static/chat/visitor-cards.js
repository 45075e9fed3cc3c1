import { byId, el, setText } from "./dom.js";

/** The forms of the sign-in card and the contact card. What is typed in them goes to the server, never to the model. */
export function addVisitorCards(chat, caller) {
  let canMail;
  let address; // The one that was left in this conversation: undefined until the server has said, and empty for none.
  let isCorrecting = false;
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
      const answer = await post("verifications/confirm", { ...proof, written_here: caller.hasWritten(chat.id) });
      if (answer.accounts) return replace(node, askForAccount(email, proof.code, answer.accounts));
      await caller.verify(answer);
      if (!answer.moved) chat.open(null);
      chat.list.load().catch(() => {}); // The visitor's conversations must leave the list.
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
    const input = emailInput(address);
    const node = form(gettext("E-mail address"), input, gettext("Save"), async () => {
      await post("contact", { email: input.value });
      address = input.value;
      correct(node, false);
    });
    if (address) node.append(el("div", { class: "others" }, link(gettext("Back"), () => correct(node, false))));
    return node;
  }

  function correct(part, isOn) {
    const card = part.closest(".card");
    isCorrecting = isOn;
    show();
    card?.querySelector("input, .settled").focus({ preventScroll: !isOn });
  }

  function whereAnswersGo() {
    if (isCorrecting && !caller.isCustomer) return "";
    if (address) return interpolate(gettext("If you have left by then, we will e-mail the answer to %s."), [address]);
    return caller.isCustomer && gettext("If you have left by then, we will e-mail you the answer.");
  }

  async function loadAddress() {
    const { id } = chat;
    const { email } = await chat.api.get(`/conversations/${id}/contact`);
    if (id !== chat.id) return;
    address = email;
    show();
  }

  /** Only the latest card of a kind has a form, and none has once its question is settled. */
  function fill(kind, build, outcome) {
    const cards = [...byId("log").querySelectorAll(`.card.${kind}`)];
    for (const card of cards) {
      const isLive = build && !outcome && card === cards.at(-1);
      if (!isLive) card.querySelector("form")?.remove();
      else if (!card.querySelector("form")) card.append(build());
      if (card.querySelector(".settled")?.textContent === outcome) continue;
      card.querySelector(".settled")?.remove();
      if (outcome) card.querySelector(".hint").after(el("p", { class: "settled", role: "status", tabindex: "-1" }, outcome));
    }
    return cards.at(-1);
  }

  const change = el("div", { class: "change-address" }, link(gettext("Change the address"), () => correct(change, true)));

  function show() {
    const following = chat.transcript.isAtTheEnd();
    fill("sign_in", canMail && signInForm, caller.isCustomer && gettext("You are signed in."));
    const card = fill("contact", address !== undefined && contactForm, whereAnswersGo());
    if (!address || isCorrecting || caller.isCustomer) change.remove();
    else if (change.parentElement !== card) card?.append(change);
    if (following) chat.transcript.scrollToEnd();
  }

  chat.addEventListener("state", ({ detail: { turns, cursor } }) => {
    if (cursor === undefined) [address, isCorrecting] = [undefined, false];
    for (const { card } of turns) if (card?.kind === "sign_in") canMail = card.by_code;
    show();
    // Staff may have corrected it since they last wrote. If the call fails, the next poll makes it again.
    const isDoubtful = address === undefined || turns.some((turn) => turn.is_answer);
    if (isDoubtful && byId("log").querySelector(".card.contact")) loadAddress().catch(() => {});
  });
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
