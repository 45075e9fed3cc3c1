/** On a phone the tabs overflow. `scrollIntoView` would also undo the page's own restored scroll position. */
const current = document.querySelector(".desk-nav [aria-current]");
if (current) {
  const tabs = current.parentElement;
  tabs.scrollLeft = current.offsetLeft - (tabs.clientWidth - current.offsetWidth) / 2;
}
