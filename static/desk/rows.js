/** The inbox's views and rows, brought up to date in place so that focus and scroll stay. */
import { byId, setText } from "../chat/dom.js";
import { parsed } from "./request.js";

const language = document.documentElement.lang;

function age(moment) {
  const minutes = (Date.now() - moment) / 60_000;
  const [unit, size] = [["day", 1440], ["hour", 60]].find(([, size]) => Math.abs(minutes) >= size) ?? ["minute", 1];
  if (minutes < -1) return new Intl.RelativeTimeFormat(language, { style: "narrow" }).format(Math.round(-minutes / size), unit);
  return minutes < 1 ? gettext("now") : Math.floor(minutes / size).toLocaleString(language, { style: "unit", unit, unitDisplay: "narrow" });
}

/** Adds what only the browser knows: how long ago each time was, and which conversation is open. */
export function decorate(root, open) {
  for (const time of root.querySelectorAll("time[data-age]")) setText(time, age(new Date(time.dateTime)));
  for (const row of root.querySelectorAll("[data-open]")) row.ariaCurrent = row.dataset.open === open ? "true" : null;
}

function update(list, fresh) {
  const focused = [...list.children].find((child) => child.contains(document.activeElement));
  const wanted = [...fresh.children].map((child) => (child.isEqualNode(byId(child.id)) ? byId(child.id) : child));
  const place = [...list.children].indexOf(focused), { scrollTop } = list;
  for (const child of [...list.children]) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, index) => list.children[index] === child || list.insertBefore(child, list.children[index] ?? null));
  list.scrollTop = scrollTop;
  if (!focused || list.contains(document.activeElement)) return;
  // After "Load more", or when its row has left, focus goes to the row now in that place.
  const heir = (focused.id !== "more-rows" && byId(focused.id)) || wanted[place] || wanted.at(-1);
  (heir.querySelector("a, button") ?? heir).focus({ preventScroll: true });
}

export function showList(html, open) {
  const fresh = parsed(html);
  decorate(fresh, open);
  for (const id of ["views", "rows"]) update(byId(id), fresh.querySelector(`#${id}`));
}
