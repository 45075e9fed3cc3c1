/** Single keys, as listed in desk/inbox_sheets.html. Each presses a control that is on the page. */
const THREAD_KEYS = { r: "reply", n: "note", i: "saved", a: "take-over", t: "transfer", l: "tag", s: "snooze", e: "close" };
const SHEET_KEYS = { c: "new-conversation", "?": "shortcuts" };
const find = (selector) => document.querySelector(selector);

function step(by) {
  const rows = [...document.querySelectorAll("#rows [data-open]")];
  const focused = rows.indexOf(document.activeElement), open = rows[focused]?.ariaCurrent ? focused : rows.findIndex((row) => row.ariaCurrent);
  const row = open < 0 ? rows[Math.max(focused, 0)] : rows[open + by];
  row?.focus();
  row?.click();
}

function actionFor(key) {
  if (key === "j" || key === "k") return () => step(key === "j" ? 1 : -1);
  if (key === "/") return () => find("#inbox-search-form input").focus();
  if (key in SHEET_KEYS) return () => find(`[data-sheet=${SHEET_KEYS[key]}]`)?.click();
  if (/^[1-6]$/.test(key)) return () => find(`#views [data-view]:nth-child(${key})`)?.click();
  if (key in THREAD_KEYS) return () => find(`#inbox:not([data-pane=list]) [data-shortcut=${THREAD_KEYS[key]}]`)?.click();
}

document.addEventListener("keydown", (event) => {
  // Safari ends a composition before its last key, which it marks only by this code.
  const isComposing = event.isComposing || event.keyCode === 229;
  if (isComposing || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || find("dialog[open], :popover-open")) return;
  if (event.target.matches("input, textarea, select, [contenteditable]")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const key = event.getModifierState("CapsLock") ? event.key.toLowerCase() : event.key;
  const action = actionFor(key);
  // A capital, or any other letter, begins a message. It goes to the box, and so does the rest of it.
  if (!action && /^\p{L}$/u.test(key)) return find("#inbox:not([data-pane=list]) #composer-text")?.focus();
  if (!action || (event.repeat && key in THREAD_KEYS)) return;
  event.preventDefault();
  action();
});
