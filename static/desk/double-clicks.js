/** By the second click of a pair another button may be under the pointer, such as Apply now after Review the change. */
export function ignoreSecondClicks(root) {
  const ignore = (event) => {
    if (event.detail < 2 || !event.target.closest("button, summary")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  root.addEventListener("click", ignore, { capture: true });
}
