import { ApiError } from "./api.js";
import { Caller } from "./caller.js";
import { customerChat, resume } from "./customer.js";
import { byId, el, setText } from "./dom.js";
import { Memory } from "./memory.js";

const TOKEN_TIMEOUT_MS = 10000;
const { origins, visitors } = JSON.parse(byId("widget").textContent);
const waiting = [];
let shopOrigin, chat, caller, isOpen;
// The shop's token is in memory only: never in a cookie, in storage or in an address.
let shopper;

/** Only "ready", which holds nothing, is sent before the shop's page has said where it is. */
const tellShop = (type, more) => parent.postMessage({ type, ...more }, shopOrigin ?? "*");

/** A frame may be refused storage, so it works on a copy of what the launcher keeps on the shop's page. */
class ShopStorage {
  constructor(area) {
    Object.assign(this, { area, items: {} });
  }

  getItem(key) {
    return this.items[key] ?? null;
  }

  setItem(key, value) {
    this.items[key] = value;
    tellShop("store", { area: this.area, key, value });
  }

  removeItem(key) {
    this.setItem(key, null);
  }
}
const [browser, tab] = ["localStorage", "sessionStorage"].map((area) => new Memory(new ShopStorage(area)));

/** Resolves to whether the shop has said in time who is signed in. */
const askShop = () =>
  new Promise((resolve) => {
    waiting.push(resolve);
    setTimeout(resolve, TOKEN_TIMEOUT_MS, false);
    tellShop("need-token");
  });

async function renew(status) {
  if (status !== 401) return false;
  if (await askShop()) return true;
  throw new ApiError(0, gettext("The shop could not be reached."));
}

async function connect() {
  setText(byId("connection"), gettext("Connecting…"));
  if ((await askShop()) || shopper) return;
  // A shop that does not answer has signed nobody out. Someone whom it never signed in need not wait for it.
  if (visitors && !tab.get("had-account")) return begin({ token: null, subject: null });
  byId("connection").replaceChildren(gettext("The shop could not be reached."), el("button", { onclick: connect }, gettext("Try again")));
}

function begin(first) {
  shopper = first;
  const account = shopper.token && { id: shopper.subject, headers: () => ({ Authorization: `Bearer ${shopper.token}` }), renew };
  caller = new Caller(byId("chat").dataset.api, { account, browser, tab, restart: () => tellShop("restart") });
  if (!account && !visitors) return setText(byId("connection"), gettext("Sign in to the shop to chat with us."));
  setText(byId("connection"), "");
  byId("composer").inert = byId("handoff").disabled = false;
  chat = customerChat(caller);
  chat.isOnScreen = isOpen;
  chat.addEventListener("unread", ({ detail: count }) => tellShop("unread", { count }));
  resume(chat, caller);
}

const HANDLERS = {
  welcome({ localStorage, sessionStorage, open }) {
    browser.storage.items = localStorage;
    tab.storage.items = sessionStorage;
    isOpen = open;
    connect();
  },
  stored({ key, value }) {
    browser.storage.items[key] = value;
    caller?.check();
  },
  shown({ open }) {
    isOpen = open;
    if (!chat) return;
    chat.isOnScreen = open;
    if (!open) return;
    chat.transcript.scrollToEnd();
    chat.poller?.wake();
  },
  token({ token, subject, failed }) {
    if (!failed && shopper && shopper.subject !== subject) return tellShop("restart");
    if (!failed) shopper ? (shopper = { token, subject }) : begin({ token, subject });
    for (const resolve of waiting.splice(0)) resolve(!failed);
  },
};

addEventListener("message", ({ origin, source, data }) => {
  if (source !== parent || !origins.includes(origin)) return;
  shopOrigin = origin;
  HANDLERS[data?.type]?.(data);
});
byId("close").addEventListener("click", () => tellShop("close"));
addEventListener("keydown", ({ key, isComposing }) => {
  if (key === "Escape" && !isComposing && !document.querySelector(":popover-open, dialog[open]")) tellShop("close");
});
byId("composer").inert = byId("handoff").disabled = true;
tellShop("ready");
