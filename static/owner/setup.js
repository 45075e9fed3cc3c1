/** While something on the page is `data-waiting`, its `data-live` parts are read again. What is being typed stays. */
import { repeat } from "../desk/repeat.js";
import { get, parsed } from "../desk/request.js";

repeat(1000, async () => {
  if (!document.querySelector("[data-waiting]")) return;
  const page = parsed(await get(location.href));
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && fresh.textContent !== part.textContent) part.replaceChildren(...fresh.childNodes);
  }
});

document.querySelector(".steps [aria-current]").scrollIntoView({ block: "nearest", inline: "center" });
