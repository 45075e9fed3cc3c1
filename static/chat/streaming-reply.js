import { byId, el } from "./dom.js";

/** The reply so far, in the box that the whole reply will have. It stays outside the log, so that a screen reader
 * announces each reply once. Turns that come meanwhile wait below it, so that none of its words moves. */
export class StreamingReply {
  constructor(log) {
    this.log = log;
    this.text = this.html = "";
    this.node = byId("streaming");
    this.bubble = el("div", { class: "bubble prose" });
    this.below = el("div", { id: "below-streaming" });
    this.node.replaceChildren(this.bubble, el("div", { class: "meta" }));
    this.node.after(this.below);
  }

  /** A reply that ends with a notice, as of a handoff or a sign-in, was interrupted and will never be stored. */
  show(text, html, { withNotice }) {
    if (!text || !text.startsWith(this.text.trim())) {
      if (withNotice && this.isShowing) this.keepAsInterrupted();
      this.end();
    }
    this.text = text;
    this.node.hidden = !html;
    // Writing the same markup again would drop the reader's selection. The server has sanitised it.
    if (html !== this.html) this.bubble.innerHTML = this.html = html;
  }

  keepAsInterrupted() {
    const note = el("div", { class: "meta" }, el("small", {}, gettext("This reply was interrupted.")));
    this.log.append(el("div", { class: "turn assistant" }, this.bubble.cloneNode(true), note));
  }

  /** The reply is stored, or is being written anew. The turns that waited go into the log as they stand. */
  end() {
    this.text = "";
    this.log.append(...this.below.children);
  }

  get isShowing() {
    return Boolean(this.text && this.html);
  }
}
