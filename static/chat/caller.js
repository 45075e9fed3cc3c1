import { Api, ApiError } from "./api.js";
import { Unsent } from "./unsent.js";
import { WrittenHere } from "./written-here.js";

// The composer's name among what was written here. All the others are conversations.
const COMPOSER = "draft";

const bearer = (token) => ({ Authorization: `Bearer ${token}` });

/**
 * Who is chatting: a customer whom the site has signed in, one who has typed a code, a visitor, or nobody yet.
 * `browser` is a memory that all tabs share and that lasts; `tab` ends with its tab. `restart` throws the page away.
 * Emits "change" when they have signed in, and "unsent" when the composer must read its unsent text again.
 */
export class Caller extends EventTarget {
  constructor(base, { account, browser, tab, restart }) {
    super();
    Object.assign(this, { base, account, browser, tab, restart });
    this.api = new Api(base, this);
    this.verified = tab.get("verified");
    if (this.verified && (account || this.hasEnded)) this.dropVerified();
    this.unsent = new Unsent(tab);
    this.written = new WrittenHere({ browser, tab });
    this.signOuts = browser.get("sign-outs");
    // This tab may have been on another page when someone signed out.
    if (tab.get("sign-outs") !== this.signOuts) this.forgetWriting();
    tab.set("sign-outs", this.signOuts);
    tab.set("had-account", Boolean(account));
    if (this.isCustomer) this.noteSignIn();
    this.watchTheClock();
    // Timers stand still while a computer sleeps.
    document.addEventListener("visibilitychange", () => this.check());
  }

  get customerId() {
    return this.account?.id ?? this.verified?.customerId;
  }

  get isCustomer() {
    return Boolean(this.account || this.verified);
  }

  get isNobody() {
    return !this.isCustomer && !this.browser.get("visitor");
  }

  get hasEnded() {
    return this.verified.until <= Date.now() || this.verified.signOuts !== this.browser.get("sign-outs");
  }

  headers() {
    if (this.account) return this.account.headers();
    this.lastToken = this.verified?.token ?? this.browser.get("visitor");
    return this.lastToken ? bearer(this.lastToken) : {};
  }

  /** Someone becomes a visitor by writing, so that looking at the page stores nothing. */
  async beforeWriting() {
    if (!this.isNobody) return;
    this.arriving ??= new Api(this.base, { headers: () => ({}) }).post("/visitors").finally(() => (this.arriving = null));
    this.browser.set("visitor", (await this.arriving).token);
  }

  async renew(status) {
    if (this.account) return this.account.renew(status);
    if (status !== 401) return false;
    if (this.lastToken === this.browser.get("visitor")) this.browser.forget("visitor");
    this.leave();
    throw new ApiError(status, gettext("This chat has ended. Please start a new one."));
  }

  readUnsent() {
    return this.unsent.read(this.customerId);
  }

  writeUnsent(unsent) {
    this.unsent.write(this.customerId, unsent);
    this.noteWriting(COMPOSER);
  }

  noteWriting(name) {
    if (!this.isCustomer) this.written.add(name);
  }

  /** A visitor's unsent words stay with their chat, until that is ended too. */
  forgetWriting() {
    if (this.browser.get("chat-ended-at") > this.tab.get("sign-outs")) this.unsent.forget();
    else this.unsent.forgetOtherCustomers(null);
    this.written.forget();
  }

  noteSignIn() {
    this.written.noteSignIn();
    this.unsent.forgetOtherCustomers(this.customerId);
  }

  hasWritten(conversation) {
    return this.written.names.includes(conversation);
  }

  /** Gives a customer what they wrote as a visitor, and no more. If that fails for now, the next page tries again. */
  async claim() {
    if (!this.isCustomer) return;
    const remaining = await this.claimConversations();
    if (!remaining) return;
    // The token is all that opens those that remain, so it is kept for whoever wrote them.
    if (!remaining.length) this.browser.forget("visitor");
    this.hasVisitorsChat = remaining.length > 0;
    if (this.hasWritten(COMPOSER) && !remaining.includes(this.unsent.read(null).conversation)) {
      this.unsent.giveTo(this.customerId);
      this.dispatchEvent(new Event("unsent"));
    }
    this.written.forget();
    this.dispatchEvent(new Event("change"));
  }

  /** The conversations that stay the visitor's, or null if that is not known. */
  async claimConversations() {
    const token = this.browser.get("visitor");
    if (!token) return [];
    try {
      const conversations = this.written.names.filter((name) => name !== COMPOSER);
      return (await this.api.post("/visitors/claim", { token, written_here: conversations })).remaining;
    } catch (error) {
      return error.status === 400 ? [] : null;
    }
  }

  async verify({ token, expires_in: seconds, customer_id: customerId }) {
    this.verified = { token, customerId, until: Date.now() + seconds * 1000, signOuts: this.browser.get("sign-outs") };
    this.tab.set("verified", this.verified);
    this.noteSignIn();
    this.watchTheClock();
    for (const type of ["change", "unsent"]) this.dispatchEvent(new Event(type));
    await this.claim();
  }

  watchTheClock() {
    if (this.verified) setTimeout(() => this.leave(), this.verified.until - Date.now());
  }

  /** Follows a sign-out in another tab, and the end of a code's time. */
  check() {
    const hasSignedOut = this.signOuts !== this.browser.get("sign-outs");
    if (hasSignedOut) this.forgetWriting();
    if (hasSignedOut || (this.verified && this.hasEnded)) this.leave();
  }

  signOut() {
    this.browser.forget("conversation");
    this.browser.set("sign-outs", Date.now());
    this.check();
  }

  endChat() {
    this.browser.forget("visitor");
    this.browser.set("chat-ended-at", Date.now());
    this.signOut();
  }

  leave() {
    if (this.verified) this.dropVerified();
    this.restart();
  }

  dropVerified() {
    // Nothing waits for the answer: the screen must clear even with no network.
    fetch(`${this.base}/sign-out`, { method: "POST", headers: bearer(this.verified.token), keepalive: true }).catch(() => {});
    this.verified = null;
    this.tab.forget("verified");
  }
}
