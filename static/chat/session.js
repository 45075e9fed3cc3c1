import { ApiError } from "./api.js";
import { byId } from "./dom.js";

/** Whoever is signed in to this site. Another tab can change that, and each sign-in changes the CSRF token. */
export function sessionAccount() {
  let { csrf, user, customer } = byId("chat").dataset;
  return {
    id: customer,
    headers: () => ({ "X-CSRFToken": csrf }),
    async renew() {
      const page = await fetch(location.pathname).then((response) => response.text(), () => "");
      if (!page) throw new ApiError(0, gettext("The shop could not be reached."));
      const now = new DOMParser().parseFromString(page, "text/html").getElementById("chat")?.dataset;
      if (now?.user === user) return (csrf = now.csrf);
      location.reload();
      return new Promise(() => {}); // The page is going, and has no error to show.
    },
  };
}
