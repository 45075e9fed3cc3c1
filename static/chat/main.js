import { Caller } from "./caller.js";
import { customerChat, resume } from "./customer.js";
import { byId } from "./dom.js";
import { Memory } from "./memory.js";
import { sessionAccount } from "./session.js";

const { api, user } = byId("chat").dataset;
const [browser, tab] = [new Memory(localStorage), new Memory(sessionStorage)];
let isLeaving = false;

/** One sign-out reaches other tabs as several changes of storage, and each would begin the navigation again. */
function restart(address = location.pathname) {
  if (!isLeaving) location.replace(address);
  isLeaving = true;
}

const caller = new Caller(api, { account: user && sessionAccount(), browser, tab, restart });
const chat = customerChat(caller);

// Tabs share one session, so each tells the others whom it was given.
browser.set("user", user);
addEventListener("storage", () => (browser.get("user") === user ? caller.check() : restart()));
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

byId("end-session")?.addEventListener("submit", (event) => {
  event.preventDefault();
  chat.attempt(async () => {
    const response = await fetch(event.target.action, { method: "POST", body: new FormData(event.target) }).catch(() => {
      throw new Error(gettext("The shop could not be reached."));
    });
    if (!response.ok) return restart();
    restart(response.url);
    caller.signOut();
    browser.set("user", "");
  });
});

async function isSomeoneElses(id) {
  if (caller.isNobody) return true;
  return caller.api.get(`/conversations/${id}/turns`).then(() => false, ({ status }) => status === 404);
}

if (caller.isCustomer && tab.get("link")) history.replaceState(null, "", tab.get("link"));
tab.forget("link");
const linked = location.hash.match(/^#([0-9a-f-]{36})$/)?.[1];
if (linked && !caller.isCustomer && (await isSomeoneElses(linked))) location.replace(byId("sign-in").href + location.hash);
else resume(chat, caller);
