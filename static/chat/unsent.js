const STORED_AS = "draft"; // Open tabs hold text under this name, which signing out must still find.
const VISITOR = "visitor";
const keyOf = (customerId) => (customerId ? `customer:${customerId}` : VISITOR);

/**
 * What is in the composer, kept in the tab under its writer's name. So it outlasts a session that ends by itself,
 * and shows only when the same customer is back. A visitor has no `customerId`.
 */
export class Unsent {
  constructor(tab) {
    this.tab = tab;
  }

  get all() {
    return this.tab.get(STORED_AS) ?? {};
  }

  read(customerId) {
    return this.all[keyOf(customerId)] ?? {};
  }

  write(customerId, unsent) {
    this.tab.set(STORED_AS, { ...this.all, [keyOf(customerId)]: unsent });
  }

  forgetOtherCustomers(customerId) {
    const kept = Object.entries(this.all).filter(([key]) => [VISITOR, keyOf(customerId)].includes(key));
    this.tab.set(STORED_AS, Object.fromEntries(kept));
  }

  /** Adds what the visitor wrote to what the customer had left. */
  giveTo(customerId) {
    const both = [this.read(customerId), this.read(null)];
    const [typed, files, uploading] = ["typed", "files", "uploading"].map((part) => both.flatMap((unsent) => unsent[part] || []));
    this.write(customerId, { ...both[0], typed: typed.join("\n"), files, uploading, sending: both[0].sending ?? both[1].sending });
    this.write(null, undefined);
  }

  forget() {
    this.tab.forget(STORED_AS);
  }
}
