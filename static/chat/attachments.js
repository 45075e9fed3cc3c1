import { ApiError } from "./api.js";
import { byId, el } from "./dom.js";
import { fileLabel, isPhoto, postFile, Tray } from "./tray.js";

const FORGET_DOWNLOAD_MS = 60 * 1000;

/** The composer's tray, on a page that has one. An upload belongs to one conversation, so leaving that empties it. */
export function trayFor(chat) {
  if (!byId("tray")) return null;
  let conversation;
  const tray = new Tray({
    dropZone: document.querySelector("main"),
    scroller: byId("scroller"),
    complain: (...problem) => chat.complain(...problem),
    preview: (file) => addressOf(chat.api, file, "?small"),
    async upload(file, options) {
      await chat.api.identity.beforeWriting?.();
      conversation = await chat.ensureConversation();
      const url = `${chat.api.base}/conversations/${conversation}/attachments`;
      return asCaller(chat.api, (headers) => postFile(url, headers, file, options));
    },
  });
  chat.addEventListener("state", ({ detail: { turns } }) => {
    tray.clear(turns.flatMap((turn) => turn.attachments ?? []));
    if (!conversation || conversation === chat.id) return;
    conversation = null;
    tray.clear();
  });
  return tray;
}

async function asCaller({ identity }, request) {
  const attempt = () => request({ "Accept-Language": document.documentElement.lang, ...identity.headers() });
  try {
    return await attempt();
  } catch (error) {
    if ([401, 403].includes(error.status) && (await identity.renew?.(error.status))) return attempt();
    throw error;
  }
}

/** A blob's address, as an <img> or a link cannot carry a bearer token. */
function addressOf(api, file, query = "") {
  return asCaller(api, async (headers) => {
    const response = await fetch(`${api.base}/attachments/${file.id}${query}`, { headers }).catch(() => null);
    if (!response?.ok) throw new ApiError(response?.status ?? 0, gettext("The file could not be loaded."));
    return URL.createObjectURL(await response.blob());
  });
}

export function renderAttachments(files, chat) {
  return el("div", { class: "files" }, files.map((file) => (isPhoto(file) ? photo(file, chat) : downloadable(file, chat))));
}

function downloadable(file, chat) {
  return fileLabel(file, "button", { onclick: () => chat.attempt(() => download(file, chat.api)) });
}

async function download(file, api) {
  const href = await addressOf(api, file);
  el("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), FORGET_DOWNLOAD_MS);
}

function photo(file, chat) {
  const onclick = () => chat.attempt(() => enlarge(file, chat));
  const node = el("button", { class: "photo", "aria-label": file.name, title: file.name, onclick });
  pictureOf(file, chat.api, "?small").then(
    (picture) => node.append(picture),
    () => node.replaceWith(downloadable(file, chat)),
  );
  return node;
}

async function pictureOf(file, api, query) {
  const src = await addressOf(api, file, query);
  return el("img", { src, alt: file.name, onload: () => URL.revokeObjectURL(src) });
}

async function enlarge(file, chat) {
  const viewer = el(
    "dialog",
    {
      class: "viewer",
      "aria-label": file.name,
      onclick: () => viewer.close(),
      onclose: () => viewer.remove(),
      onkeydown: (event) => event.stopPropagation(), // Or Escape would close the widget too.
    },
    el(
      "header",
      {},
      el("span", {}, file.name),
      el("button", { onclick: () => chat.attempt(() => download(file, chat.api)) }, gettext("Download")),
      el("button", { autofocus: true }, gettext("Close")),
    ),
  );
  document.body.append(viewer);
  viewer.showModal();
  try {
    viewer.append(await pictureOf(file, chat.api));
  } catch (error) {
    viewer.close();
    throw error;
  }
}
