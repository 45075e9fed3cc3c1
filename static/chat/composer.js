import { trayFor } from "./attachments.js";
import { byId, newClientId } from "./dom.js";

/** Text stays in the box until the server has it, and keeps its `client_id` however often it is sent. */
export class Composer {
  constructor(chat, storageKey) {
    Object.assign(this, { chat, storageKey });
    this.form = byId("composer");
    this.box = this.form.querySelector("textarea");
    this.tray = trayFor(chat);
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.send(this.box.value);
    });
    this.box.addEventListener("input", () => this.changed());
    this.box.addEventListener("keydown", (event) => {
      // Safari ends the composition before this event, and marks its Enter with 229 instead.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
      event.preventDefault();
      this.send(this.box.value);
    });
    const saved = JSON.parse((storageKey && chat.storage.getItem(storageKey)) || "{}");
    this.box.value = saved.typed ?? "";
    this.unsent = saved.unsent;
    this.changed();
  }

  async send(typed) {
    const text = typed.trim();
    const attachments = this.tray?.items.length ? await this.tray.ready() : [];
    if (!attachments || !(text || attachments.length)) return;
    const limit = Number(this.form.dataset.maxLength);
    if ([...text].length > limit) {
      return this.chat.complain(interpolate(gettext("A message can be at most %s characters long."), [limit]));
    }
    const hasSameFiles = JSON.stringify(this.unsent?.attachments ?? []) === JSON.stringify(attachments);
    if (this.unsent && hasSameFiles && text !== this.unsent.text && text.startsWith(this.unsent.text)) return this.sendInTwo(text);
    if (this.unsent?.text !== text || !hasSameFiles) this.unsent = { text, attachments, client_id: newClientId() };
    const message = this.unsent;
    this.changed();
    try {
      await this.chat.post(message);
      this.arrived(message.client_id);
    } catch (error) {
      if (this.unsent !== message) return;
      if (!error.isTransient) this.unsent = undefined; // It was refused, so it is surely not stored.
      this.chat.poller?.wake();
      const reason = interpolate(gettext("Not sent. %s"), [error.message]);
      this.chat.complain(reason, error.isTransient && (() => this.send(text)));
    }
  }

  /** The start of `text` may be stored already, though no answer said so. Under a new id it would be stored twice. */
  async sendInTwo(text) {
    const first = this.unsent;
    const rest = text.slice(first.text.length).trim();
    await this.send(first.text);
    if (this.unsent !== first && this.box.value.trim().startsWith(rest)) await this.send(rest);
  }

  /** A poll may show that a message arrived although the answer to sending it was lost. */
  arrived(clientId) {
    if (!clientId || clientId !== this.unsent?.client_id) return;
    const typed = this.box.value.trimStart();
    if (typed.startsWith(this.unsent.text)) this.box.value = typed.slice(this.unsent.text.length).trimStart();
    this.tray?.clear(this.unsent.attachments ?? []);
    this.unsent = undefined;
    this.chat.complain("");
    this.changed();
  }

  changed() {
    this.box.style.height = "auto";
    this.box.style.height = `${this.box.scrollHeight}px`;
    if (!this.storageKey) return;
    this.chat.storage.setItem(this.storageKey, JSON.stringify({ typed: this.box.value, unsent: this.unsent }));
  }
}
