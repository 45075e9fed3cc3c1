import { byId, newClientId } from "./dom.js";

/** Text stays in the box until the server has it, and keeps its `client_id` however often it is sent. */
export class Composer {
  constructor(chat, storageKey) {
    Object.assign(this, { chat, storageKey });
    this.form = byId("composer");
    this.box = this.form.querySelector("textarea");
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
    const saved = JSON.parse((storageKey && sessionStorage.getItem(storageKey)) || "{}");
    this.box.value = saved.typed ?? "";
    this.unsent = saved.unsent;
    this.changed();
  }

  async send(typed) {
    const text = typed.trim();
    if (!text || this.isSending) return;
    const limit = Number(this.form.dataset.maxLength);
    if ([...text].length > limit) {
      return this.chat.complain(interpolate(gettext("A message can be at most %s characters long."), [limit]));
    }
    if (this.unsent?.text !== text) this.unsent = { text, client_id: newClientId() };
    const message = this.unsent;
    this.changed();
    this.isSending = true;
    try {
      await this.chat.post(message);
      this.arrived(message.client_id);
    } catch (error) {
      if (this.unsent !== message) return;
      const reason = interpolate(gettext("Not sent. %s"), [error.message]);
      this.chat.complain(reason, error.isTransient && (() => this.send(text)));
    } finally {
      this.isSending = false;
    }
  }

  /** A poll may show that a message arrived although the answer to sending it was lost. */
  arrived(clientId) {
    if (!clientId || clientId !== this.unsent?.client_id) return;
    const typed = this.box.value.trimStart();
    if (typed.startsWith(this.unsent.text)) this.box.value = typed.slice(this.unsent.text.length).trimStart();
    this.unsent = undefined;
    this.chat.complain("");
    this.changed();
  }

  changed() {
    this.box.style.height = "auto";
    this.box.style.height = `${this.box.scrollHeight}px`;
    if (!this.storageKey) return;
    sessionStorage.setItem(this.storageKey, JSON.stringify({ typed: this.box.value, unsent: this.unsent }));
  }
}
