/** While something on the page is `data-waiting`, its `data-live` parts are read again. What is being typed stays. */
import { repeat } from "../desk/repeat.js";
import { get, parsed } from "../desk/request.js";
import "./menu.js";

repeat(1000, async () => {
  if (!document.querySelector("[data-waiting]")) return;
  const page = parsed(await get(location.href));
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && fresh.textContent !== part.textContent) part.replaceChildren(...fresh.childNodes);
  }
});

const zones = document.querySelector("[data-suggest-zone]");
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
if (zones && [...zones.options].some((option) => option.value === timeZone)) zones.value = timeZone;

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const source = document.getElementById(button.dataset.copy);
    getSelection().selectAllChildren(source); // A page on plain HTTP has no clipboard, so the owner copies by hand.
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = button.dataset.copied;
  });
}
