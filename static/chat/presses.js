// No press acts on a control that has just appeared or moved, where money or an order is at stake.
// This is no module, as it must be watching before the page is first drawn.
(() => {
  // Longer than a double click, and than a hand needs to notice that its target has changed.
  const SETTLE_MS = 700;
  const BUTTONS = "button, input[type=submit], summary";
  const AT_STAKE = [
    ".decisions button", // Confirm and Decline, in the chat and on a link's page.
    ".order-dialog .terms button",
    "#controls .thread-acts > form button",
    "#entries form button",
    "body:not(.gate) #content form[method=post] :is(button, input[type=submit])", // Refunds, returns and all records.
  ].join();

  const watched = new WeakMap(); // For each control: its `place`, when it is `readyAt`, and the `timer` for that.
  let pressedAt = null; // When the press that is under way began.
  let lastClicked = null;

  const controls = () => [...document.querySelectorAll(AT_STAKE)];

  function placeOf(control) {
    const { x, y, width, height } = control.getBoundingClientRect();
    const cover = document.querySelector("dialog[open], :popover-open");
    return String([x, y, width, height, Boolean(cover && !cover.contains(control)), document.hidden]);
  }

  /** The control keeps its focus, but says that it is off, and a click on it gives it no focus. */
  function unsettle(control) {
    clearTimeout(watched.get(control)?.timer);
    control.ariaDisabled = "true";
    control.style.pointerEvents = "none";
    const timer = setTimeout(() => {
      control.ariaDisabled = null;
      control.style.pointerEvents = "";
    }, SETTLE_MS);
    watched.set(control, { place: placeOf(control), readyAt: performance.now() + SETTLE_MS, timer });
  }

  function look() {
    controls().filter((control) => watched.get(control)?.place !== placeOf(control)).forEach(unsettle);
  }

  /** Someone who scrolls moves the control on purpose. The page's own scrolling comes with a change or "page-moved". */
  function followScroll() {
    for (const control of controls()) if (watched.has(control)) watched.get(control).place = placeOf(control);
  }

  /** By the second click of a pair, the first may have put anything under the pointer. */
  function isSecondClick({ detail, target }) {
    if (detail < 2 || !lastClicked) return false;
    return target.closest(BUTTONS) !== lastClicked || lastClicked.matches(AT_STAKE);
  }

  function isTooEarly({ detail, target, timeStamp }) {
    const control = target.closest(AT_STAKE);
    if (!control) return false;
    // Enter in a field is aimed at no button, though it clicks the form's first.
    const isFromField = !detail && Number.isFinite(pressedAt) && document.activeElement.matches("input:not([type=submit]), select");
    return !isFromField && (pressedAt ?? timeStamp) < watched.get(control).readyAt;
  }

  function judgeClick(event) {
    if (!event.isTrusted) return; // A shortcut names its control, wherever that is.
    if (isSecondClick(event) || isTooEarly(event)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
    if (event.detail === 1) lastClicked = event.target.closest(BUTTONS);
    pressedAt = null;
  }

  const on = (type, listener) => addEventListener(type, listener, { capture: true });
  on("click", judgeClick);
  on("mousedown", (event) => isSecondClick(event) && event.preventDefault()); // It would take the focus.
  on("pointerdown", ({ timeStamp }) => {
    pressedAt = timeStamp;
    // Impatient tapping must not get through by going on long enough.
    controls().filter((control) => watched.get(control).readyAt > timeStamp).forEach(unsettle);
  });
  on("pointercancel", () => (pressedAt = null));
  // A key that is still held after its click, or since the last page, is older than every control.
  on("keydown", ({ repeat, timeStamp }) => (pressedAt = repeat ? (pressedAt ?? -Infinity) : timeStamp));
  on("keyup", () => {
    const released = pressedAt;
    setTimeout(() => pressedAt === released && (pressedAt = null)); // Space clicks as it is let go.
  });

  new MutationObserver(look).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const type of ["load", "toggle", "visibilitychange", "page-moved"]) document.addEventListener(type, look, { capture: true });
  on("resize", look);
  on("scroll", followScroll);
  on("pageshow", ({ persisted }) => persisted && controls().forEach(unsettle));
})();
