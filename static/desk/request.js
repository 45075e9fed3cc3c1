/** Every request that the desk's scripts make, but for uploads, which need XMLHttpRequest to show their progress. */
const TIMEOUT_MS = 15_000;

export class RequestError extends Error {
  /** `response` is null when no answer came. `detail` is the server's own reason, if it gave one. */
  constructor(response, detail) {
    super();
    this.status = response?.status ?? 0;
    this.detail = detail;
    // Admin redirects to its sign-in page once a session has ended.
    this.needsSignIn = response?.type === "opaqueredirect";
  }

  /** Whether the server has refused, so that asking again is no use. */
  get isFinal() {
    return Boolean(this.detail) || [403, 404].includes(this.status);
  }

  // A getter, since only the pages that show it load `gettext`.
  get message() {
    if (this.detail) return this.detail;
    if (this.needsSignIn) return gettext("Your session has ended. Your text is kept.");
    if (this.status === 403) return gettext("You may not do that.");
    if (this.status === 404) return gettext("There is no such conversation.");
    return gettext("Not connected. Your text is kept.");
  }
}

/** From the cookie, since signing in again in another tab replaces the token that this page came with. */
export function csrfHeader() {
  const fromCookie = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  return { "X-CSRFToken": fromCookie ?? document.querySelector("[data-csrf]").dataset.csrf };
}

/** Gives the answer's JSON as data, and any other answer as text. Throws a `RequestError` unless it succeeds. */
async function request(url, { signal, ...options }) {
  const signals = [signal, AbortSignal.timeout(TIMEOUT_MS)].filter(Boolean);
  let response, answer;
  try {
    response = await fetch(url, { ...options, redirect: "manual", signal: AbortSignal.any(signals) });
    const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
    answer = await (isJson ? response.json() : response.text());
  } catch {
    throw new RequestError(null);
  }
  if (!response.ok) throw new RequestError(response, answer.detail);
  return answer;
}

export const get = (url, { signal } = {}) => request(url, { signal });

export const post = (url, form) => request(url, { method: "POST", headers: csrfHeader(), body: form });

export function postJson(url, data) {
  const headers = { "Content-Type": "application/json", ...csrfHeader() };
  return request(url, { method: "POST", headers, body: JSON.stringify(data) });
}

/** Only for admin's own pages and fragments, which its templates have escaped. */
export const parsed = (html) => Object.assign(document.createElement("template"), { innerHTML: html }).content;
