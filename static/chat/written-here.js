const SAME_SITTING_MS = 60 * 60 * 1000;

/** What a visitor has written in this tab. Only that can be taken for the words of whoever signs in here. */
export class WrittenHere {
  constructor({ browser, tab }) {
    Object.assign(this, { browser, tab });
  }

  /** An hour later, or once someone has signed in from another tab, it may be another person's. */
  get names() {
    const since = Math.max(Date.now() - SAME_SITTING_MS, this.browser.get("signed-in-at"));
    return Object.entries(this.tab.get("written") ?? {}).flatMap(([name, at]) => (at >= since ? [name] : []));
  }

  add(name) {
    this.tab.set("written", { ...this.tab.get("written"), [name]: Date.now() });
  }

  /** What other tabs have written stops counting. This one's still counts, until the server has been told of it. */
  noteSignIn() {
    const { names } = this;
    this.browser.set("signed-in-at", Date.now());
    for (const name of names) this.add(name);
  }

  forget() {
    this.tab.forget("written");
  }
}
