/** Makes the header's `<details>` behave as menus. */
export function enableMenus(controls) {
  const openMenu = () => controls.querySelector("details[open]");
  const itemsOf = (menu) => [...menu.querySelectorAll("button, input")].filter((item) => item.offsetParent);

  controls.addEventListener("toggle", ({ target }) => target.open && itemsOf(target)[0]?.focus(), true);

  document.addEventListener("pointerdown", ({ target }) => {
    if (!openMenu()?.contains(target)) openMenu()?.removeAttribute("open");
  });

  controls.addEventListener("keydown", (event) => {
    const menu = openMenu();
    if (!menu) return;
    event.stopPropagation(); // The inbox's shortcuts wait until the menu is closed.
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") {
      menu.open = false;
      menu.querySelector("summary").focus();
    } else if (step && event.target.type !== "datetime-local") {
      event.preventDefault();
      const items = itemsOf(menu).filter((item) => !item.matches(".action"));
      items.at((items.indexOf(event.target) + step) % items.length)?.focus();
    }
  });

  controls.addEventListener("input", ({ target }) => {
    if (target.id !== "tag-name") return;
    const typed = target.value.trim().toLowerCase();
    for (const choice of controls.querySelectorAll("#tag-choices button")) choice.hidden = !choice.value.toLowerCase().includes(typed);
  });
}

/** Replaces `parent`'s children, but leaves an open menu in the page. If it lost the focus, typing would press shortcuts. */
export function replaceAround(menu, parent, fresh) {
  const place = menu ? fresh.findIndex((node) => node.id === menu.id || node.querySelector(`#${menu.id}`)) : -1;
  if (place < 0) return parent.replaceChildren(...fresh);
  const kept = [...parent.children].find((child) => child.contains(menu));
  for (const child of [...parent.children]) if (child !== kept) child.remove();
  kept.before(...fresh.slice(0, place));
  kept.after(...fresh.slice(place + 1));
  if (kept !== menu) replaceAround(menu, kept, [...fresh[place].children]);
}
