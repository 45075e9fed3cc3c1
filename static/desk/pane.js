/** What the parts of the middle pane share. */
import { byId, el } from "../chat/dom.js";

const { conversations } = byId("thread").dataset;

/** Each request names its conversation, so that no answer depends on which one is open by then. */
export const addressOf = (id, path) => `${conversations}${encodeURIComponent(id)}/${path}`;

export const announceChange = () => document.dispatchEvent(new CustomEvent("desk:changed"));

/** Shows a problem until it is dismissed, or none. */
export function showProblem(node, problem, dismiss = () => node.replaceChildren()) {
  if (!problem) return node.replaceChildren();
  if (node.firstChild?.textContent === problem.message) return;
  node.replaceChildren(
    el("span", {}, problem.message),
    problem.needsSignIn ? el("a", { href: location.pathname + location.search }, gettext("Sign in again")) : "",
    el("button", { type: "button", "aria-label": gettext("Dismiss"), onclick: dismiss }, "×"),
  );
}
