const TIMEOUT_MS = 15000;
// The launcher passes it on to its frame while the widget is for staff only.
const preview = new URLSearchParams(location.search).get("preview");

export class ApiError extends Error {
  /** `status` is 0 when no answer came. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  get isTransient() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export class Api {
  /** `identity.headers()` says who is calling; `identity.renew(status)`, if there is one, is tried after a 401 or 403. */
  constructor(base, identity) {
    this.base = base;
    this.identity = identity;
  }

  get(path) {
    return this.request("GET", path);
  }

  post(path, body = {}) {
    return this.request("POST", path, JSON.stringify(body));
  }

  async request(method, path, body, mayRenew = true) {
    if (method !== "GET") await this.identity.beforeWriting?.();
    const headers = {
      "Content-Type": "application/json",
      "Accept-Language": document.documentElement.lang,
      ...(preview && { "Support-Preview": preview }),
      ...this.identity.headers(),
    };
    let response, data;
    try {
      response = await fetch(this.base + path, { method, body, headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
      data = await response.json();
    } catch {
      throw new ApiError(response?.ok ? 0 : (response?.status ?? 0), gettext("The shop could not be reached."));
    }
    if (response.ok) return data;
    if ([401, 403].includes(response.status) && mayRenew && (await this.identity.renew?.(response.status))) {
      return this.request(method, path, body, false);
    }
    throw new ApiError(response.status, data.detail);
  }
}
