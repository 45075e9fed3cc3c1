import { Api, ApiError } from "./api.js";

const CLAIM_WITHIN_MS = 60 * 60 * 1000;

const bearer = (token) => ({ Authorization: `Bearer ${token}` });

/**
 * Who is chatting: a customer whom the site has signed in, one who has typed a code, a visitor, or nobody yet.
 * `browser` is a memory that all tabs share and that lasts; `tab` ends with its tab. `restart` throws the page away.
 */
export class Caller extends EventTarget {
  constructor(base, { account, browser, tab, restart }) {
    super();
    Object.assign(this, { base, account, browser, tab, restart });
    this.api = new Api(base, this);
    this.verified = tab.get("verified");
    if (this.verified && (account || this.hasEnded)) this.dropVerified();
    // What a visitor typed follows them when they sign in. What a customer typed is for nobody else.
    if (![null, "visitor", this.owner].includes(tab.get("owner"))) tab.forget("draft");
    tab.set("owner", this.owner);
    this.signOuts = browser.get("sign-outs");
    this.watchTheClock();
    // Timers stand still while a computer sleeps.
    document.addEventListener("visibilitychange", () => this.check());
  }

  get owner() {
    return this.account ? `account:${this.account.id}` : this.verified ? "verified" : "visitor";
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
    if (!this.isCustomer) this.browser.set("visitor-active", Date.now());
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

  /** Gives a customer the conversations that they had as a visitor. If that fails for now, the next page tries again. */
  async claim() {
    const token = this.browser.get("visitor");
    if (!token || !this.isCustomer) return;
    // An older chat may be that of the browser's last user.
    if (Date.now() - this.browser.get("visitor-active") > CLAIM_WITHIN_MS) return this.browser.forget("visitor", "conversation");
    try {
      await this.api.post("/visitors/claim", { token });
    } catch (error) {
      if (error.isTransient || error.status === 401) return;
    }
    this.browser.forget("visitor");
  }

  async verify({ token, expires_in: seconds }) {
    this.verified = { token, until: Date.now() + seconds * 1000, signOuts: this.browser.get("sign-outs") };
    this.tab.set("verified", this.verified);
    this.tab.set("owner", this.owner);
    this.watchTheClock();
    this.dispatchEvent(new Event("change"));
    await this.claim();
  }

  watchTheClock() {
    if (this.verified) setTimeout(() => this.leave(), this.verified.until - Date.now());
  }

  /** Follows a sign-out in another tab, and the end of a code's time. */
  check() {
    if (this.signOuts === this.browser.get("sign-outs") && !(this.verified && this.hasEnded)) return;
    this.tab.forget("draft");
    this.leave();
  }

  signOut() {
    this.browser.forget("visitor", "visitor-active", "conversation");
    this.browser.set("sign-outs", Date.now());
    this.check();
  }

  leave() {
    if (this.verified) this.dropVerified();
    this.restart();
  }

  dropVerified() {
    // Nothing waits for the answer: the screen must clear even with no network.
    fetch(`${this.base}/sign-out`, { method: "POST", headers: bearer(this.verified.token), keepalive: true }).catch(() => {});
    this.verified = null;
    this.tab.forget("verified", "draft");
  }
}
