/** The middle pane's requests. Each names its conversation, so that no answer depends on which one is open by then. */
import { byId, el } from "../chat/dom.js";

const { conversations, csrf } = byId("thread").dataset;

export const addressOf = (id, path) => `${conversations}${encodeURIComponent(id)}/${path}`;

/** From the cookie, since signing in again in another tab replaces the token that this page came with. */
export const csrfHeader = () => ({ "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? csrf });

export async function request(id, path, options = {}) {
  const settings = { ...options, redirect: "manual", signal: AbortSignal.timeout(15000) };
  const response = await fetch(addressOf(id, path), settings).catch(() => null);
  if (response?.type === "opaqueredirect") {
    throw Object.assign(new Error(gettext("Your session has ended. Your drafts are kept.")), { needsSignIn: true });
  }
  const answer = await response?.json().catch(() => null);
  if (response?.ok && answer) return answer;
  const reasons = { 403: gettext("You may not do that."), 404: gettext("There is no such conversation.") };
  const refusal = answer?.detail ?? reasons[response?.status];
  throw Object.assign(new Error(refusal ?? gettext("Not connected. Your text is kept.")), { isFinal: Boolean(refusal) });
}

export const act = (id, body) => request(id, "act/", { method: "POST", headers: csrfHeader(), body });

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
