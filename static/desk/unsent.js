/** Unsent text, files and their last error, kept in this browser for each conversation and mode. */
import { newClientId } from "../chat/dom.js";

const PREFIX = "desk-draft:"; // Browsers hold text under this name, which signing out must still find.
const KEPT_FOR_MS = 7 * 24 * 3600 * 1000;
const { user } = document.querySelector("[data-user]")?.dataset ?? {};
// What a full or forbidden storage would not take. It lasts as long as the page.
const unstored = new Map();

const keyOf = (id, mode) => `${PREFIX}${user}:${id}:${mode}`;

function stored(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

export const readUnsent = (id, mode) => ({ text: "", files: [], ...(unstored.get(keyOf(id, mode)) ?? stored(keyOf(id, mode))) });

export function updateUnsent(id, mode, changes) {
  const key = keyOf(id, mode);
  const unsent = { ...readUnsent(id, mode), ...changes, at: Date.now() };
  try {
    if (unsent.text || unsent.files.length || unsent.problem) localStorage.setItem(key, JSON.stringify(unsent));
    else localStorage.removeItem(key);
    unstored.delete(key);
  } catch {
    unstored.set(key, unsent);
  }
}

/** The same words keep their id, so that a resend is not doubled. Changed words need a new one, or they would be lost. */
export function clientIdFor(id, mode, content) {
  const { tried } = readUnsent(id, mode);
  const clientId = tried?.content === content ? tried.clientId : newClientId();
  updateUnsent(id, mode, { tried: { content, clientId } });
  return clientId;
}

function forget(isUnwanted) {
  try {
    for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX) && isUnwanted(key)) localStorage.removeItem(key);
  } catch {
    // Storage is forbidden, so it holds nothing.
  }
}

export function forgetAllUnsent() {
  unstored.clear();
  forget(() => true);
}

// Someone whose session ran out finds their text again, unless a colleague has used this browser since.
if (user) forget((key) => !key.startsWith(`${PREFIX}${user}:`) || !(stored(key)?.at > Date.now() - KEPT_FOR_MS));
