// On a phone the menu is one row that scrolls, and this page's entry may lie beyond its edge.
const menu = document.querySelector(".owner-menu");
const entry = menu.querySelector("[aria-current]");
menu.scrollLeft = entry.offsetLeft - (menu.clientWidth - entry.clientWidth) / 2;
