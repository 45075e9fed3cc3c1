/** Unsent text, files and their last error, kept in this browser for each user, conversation and mode. */
const PREFIX = "desk-draft:";
const KEPT_FOR_MS = 7 * 24 * 3600 * 1000;
const { user } = document.getElementById("thread").dataset;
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

export const readDraft = (id, mode) => ({ text: "", files: [], ...(unstored.get(keyOf(id, mode)) ?? stored(keyOf(id, mode))) });

export function updateDraft(id, mode, changes) {
  const key = keyOf(id, mode);
  const draft = { ...readDraft(id, mode), ...changes, at: Date.now() };
  try {
    if (draft.text || draft.files.length || draft.problem) localStorage.setItem(key, JSON.stringify(draft));
    else localStorage.removeItem(key);
    unstored.delete(key);
  } catch {
    unstored.set(key, draft);
  }
}

try {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(PREFIX) && !(stored(key)?.at > Date.now() - KEPT_FOR_MS)) localStorage.removeItem(key);
  }
} catch {
  // Storage is forbidden, so it holds nothing old.
}
