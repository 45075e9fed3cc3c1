/** Shows new mail as it comes, and keeps a reply that is being typed. */
import { byId } from "../chat/dom.js";
import { repeat } from "../desk/repeat.js";
import { get, parsed } from "../desk/request.js";

const TOKEN = "[name=csrfmiddlewaretoken]";

function fit(frame) {
  const page = frame.contentDocument?.documentElement;
  if (page) frame.height = page.offsetHeight;
}

const fitAll = () => document.querySelectorAll("iframe").forEach(fit);
document.addEventListener("load", fitAll, { capture: true });
for (const type of ["load", "resize"]) addEventListener(type, fitAll);

repeat(1500, async () => {
  const page = parsed(await get(location.href));
  // Signing in to the inbox, in another tab, replaces the token.
  for (const input of document.querySelectorAll(TOKEN)) input.value = page.querySelector(TOKEN).value;
  const [shown, fresh] = [byId("threads"), page.querySelector("#threads")];
  if (fresh.dataset.version === shown.dataset.version) return;
  const focused = document.activeElement.id;
  for (const box of fresh.querySelectorAll("textarea")) box.value = byId(box.id)?.value ?? "";
  shown.replaceWith(fresh);
  byId(focused)?.focus({ preventScroll: true });
});
