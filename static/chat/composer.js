import { ChatTray } from "./attachments.js";
import { byId, newClientId } from "./dom.js";

/**
 * Text and files stay in the box until the server has them. Every try has the same `client_id`, so at most one is stored.
 * `keeper.readUnsent()` and `keeper.writeUnsent(unsent)` keep them from page to page.
 */
export class Composer {
  constructor(chat, keeper) {
    Object.assign(this, { chat, keeper });
    this.form = byId("composer");
    this.box = this.form.querySelector("textarea");
    this.tray = byId("tray") && new ChatTray(chat, () => this.changed());
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.submit();
    });
    this.box.addEventListener("input", () => this.changed());
    this.box.addEventListener("keydown", (event) => {
      // Safari ends the composition before this event, and marks its Enter with 229 instead.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
      event.preventDefault();
      this.submit();
    });
    byId("send").disabled = false; // A press before now would have loaded the page anew, and emptied the box.
    const typedWhileLoading = this.box.value;
    this.restore();
    if (typedWhileLoading) {
      this.box.value = [this.box.value, typedWhileLoading].filter(Boolean).join("\n");
      this.changed();
    }
  }

  restore() {
    const { typed = "", files = [], uploading = [], sending, changeForm } = this.keeper.readUnsent();
    this.box.value = typed;
    this.sending = sending;
    this.changeForm = changeForm;
    this.cutShort = uploading;
    this.tray?.show(files);
    this.fitBox();
  }

  /** Tells of the uploads that the last page did not finish. */
  reportCutShort() {
    if (!this.cutShort.length) return;
    this.tray.reportLeft(this.cutShort.splice(0));
    this.changed();
  }

  /** What is typed into a card's form is kept with the message, and so for as long and for the same person. */
  keepChangeForm(entered) {
    this.changeForm = entered;
    this.changed();
  }

  submit() {
    return this.send(this.box.value, () => this.submit());
  }

  async send(typed, retry = () => this.send(typed)) {
    const text = typed.trim();
    const limit = Number(this.form.dataset.maxLength);
    if ([...text].length > limit) {
      return this.chat.complain(interpolate(gettext("A message can be at most %s characters long."), [limit]));
    }
    this.chat.complain("");
    try {
      const attachments = this.tray?.items.length ? await this.tray.ready() : [];
      if (attachments && (text || attachments.length)) await this.deliver(text, attachments, retry);
    } catch (error) {
      this.chat.poller?.wake();
      this.chat.complain(interpolate(gettext("Not sent. %s"), [error.message]), error.isTransient && retry);
    }
  }

  async deliver(text, attachments, retry) {
    const content = JSON.stringify([text, attachments]);
    const sending = (this.sending ??= { clientId: newClientId(), content });
    sending.isAmended ||= sending.content !== content;
    sending.content = content;
    this.changed();
    this.chat.transcript.scrollToEnd();
    let stored;
    try {
      stored = await this.chat.post({ text, attachments, client_id: sending.clientId }, () => sending.isAmended);
    } catch (error) {
      if (this.sending === sending) throw error;
      return; // A poll has shown that it arrived.
    }
    this.arrived(stored);
    if (!sending.isAmended || sending.content !== content) return;
    // An earlier try may be the one that was stored. What it lacks goes as a message of its own.
    await this.send(text.startsWith(stored.text) ? text.slice(stored.text.length) : text, retry);
  }

  /** A poll may show that a message arrived although the answer to sending it was lost. */
  arrived({ client_id: clientId, text, attachments = [] }) {
    if (!clientId || clientId !== this.sending?.clientId) return;
    const typed = this.box.value.trimStart();
    if (typed.startsWith(text)) this.box.value = typed.slice(text.length).trimStart();
    this.sending = undefined;
    this.tray?.clear(attachments);
    this.chat.complain("");
    this.changed();
  }

  changed() {
    this.fitBox();
    const { box, tray, sending, changeForm, chat } = this;
    this.keeper.writeUnsent({ typed: box.value, files: tray?.files, uploading: tray?.uploading, sending, changeForm, conversation: chat.id });
  }

  fitBox() {
    this.box.style.height = "auto";
    this.box.style.height = `${this.box.scrollHeight}px`;
  }
}
