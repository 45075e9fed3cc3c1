/** Keeps admin's table of conversations up to date, unless someone is using it. */
import { repeat } from "./repeat.js";
import { get, parsed } from "./request.js";

const list = () => document.getElementById("changelist-form");
const isInUse = () => list().querySelector("input:checked") || document.activeElement.matches("#changelist-form select");
const isSearch = new URLSearchParams(location.search).get("q");
let shown;

repeat(isSearch ? 30_000 : 3000, async () => {
  if (document.hidden || isInUse()) return;
  const fresh = parsed(await get(location.href)).querySelector("#changelist-form");
  const previous = shown ?? list().querySelector("tbody")?.textContent ?? "";
  shown = fresh.querySelector("tbody")?.textContent ?? "";
  if (shown === previous) return;
  if (isInUse()) return (shown = previous);
  const focused = list().contains(document.activeElement) && document.activeElement.href;
  list().replaceWith(fresh);
  [...fresh.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
  const boxes = fresh.querySelectorAll("input.action-select");
  if (boxes.length) window.Actions(boxes);
});
