const PREFIX = "support-chat:";

/** JSON values in something like a `Storage`. The prefix keeps them apart from a shop's own. */
export class Memory {
  constructor(storage) {
    this.storage = storage;
  }

  getItem(name) {
    return this.storage.getItem(PREFIX + name);
  }

  setItem(name, text) {
    this.storage.setItem(PREFIX + name, text);
  }

  get(name) {
    return JSON.parse(this.getItem(name) ?? "null");
  }

  set(name, value) {
    this.setItem(name, JSON.stringify(value));
  }

  forget(...names) {
    for (const name of names) this.storage.removeItem(PREFIX + name);
  }
}
