const PREFIX = "support-chat:";

/** JSON values in something like a `Storage`. The prefix keeps them apart from a shop's own. */
export class Memory {
  constructor(storage) {
    this.storage = storage;
  }

  get(name) {
    return JSON.parse(this.storage.getItem(PREFIX + name) ?? "null");
  }

  set(name, value) {
    this.storage.setItem(PREFIX + name, JSON.stringify(value));
  }

  forget(...names) {
    for (const name of names) this.storage.removeItem(PREFIX + name);
  }
}
