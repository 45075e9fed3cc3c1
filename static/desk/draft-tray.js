import { byId, el } from "../chat/dom.js";
import { fileLabel, isPhoto, Tray } from "../chat/tray.js";

/** The chat's tray, showing the files of whichever draft is open and reporting each change to them. */
export class DraftTray extends Tray {
  constructor({ onChange, ...options }) {
    super(options);
    this.onChange = () => onChange(this.items.map((item) => item.stored).filter(Boolean));
  }

  async store(...upload) {
    await super.store(...upload);
    this.onChange();
  }

  remove(item) {
    super.remove(item);
    this.onChange();
  }

  /** Stops the uploads under way, which belong to the draft that is being left. */
  show(files) {
    for (const item of this.items) {
      item.stop.abort();
      if (!item.stored) this.refuse({ name: item.node.title }, gettext("You left before it was uploaded."));
    }
    this.items = files.map((stored) => {
      const item = { stored, stop: new AbortController() };
      const label = isPhoto(stored) ? el("img", { alt: stored.name, src: this.preview(stored) }) : fileLabel(stored);
      const remove = el("button", { type: "button", "aria-label": interpolate(gettext("Remove %s"), [stored.name]), onclick: () => this.remove(item) });
      return Object.assign(item, { node: el("li", { title: stored.name }, label, remove) });
    });
    byId("tray").replaceChildren(...this.items.map((item) => item.node));
  }
}
