/** Signing out leaves nothing that staff have typed, in storage or in another tab. A session that just ends does. */
import { forgetAllUnsent } from "./unsent.js";

const SIGNED_OUT = "support-desk:signed-out";

document.querySelector("#logout-form")?.addEventListener("submit", () => {
  forgetAllUnsent();
  localStorage.setItem(SIGNED_OUT, Date.now());
});

addEventListener("storage", ({ key }) => {
  if (key !== SIGNED_OUT) return;
  forgetAllUnsent();
  location.replace("/sign-in");
});
