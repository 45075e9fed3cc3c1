import { ApiError } from "./api.js";
import { byId, el } from "./dom.js";
import { fileLabel, isPhoto, postFile, Tray } from "./tray.js";

const FORGET_DOWNLOAD_MS = 60 * 1000;

/** The composer's tray. Its files stay when another conversation is opened, as the text does. */
export class ChatTray extends Tray {
  constructor(chat, onChange) {
    super({
      dropZone: document.querySelector("main"),
      scroller: byId("scroller"),
      complain: (...problem) => chat.complain(...problem),
      preview: (file) => addressOf(chat.api, file, "?small"),
      upload: (file, options) => upload(chat, file, options),
      onChange,
    });
    this.chat = chat;
    chat.addEventListener("state", ({ detail: { turns } }) => this.clear(turns.flatMap((turn) => turn.attachments ?? [])));
  }

  /** Null also if another conversation was opened while they uploaded: the message was not meant for that one. */
  async ready() {
    const conversation = await this.chat.ensureConversation();
    if (!(await super.ready()) || conversation !== this.chat.id) return null;
    await (this.copying ??= this.copyTo(conversation).finally(() => (this.copying = null)));
    return conversation === this.chat.id ? super.ready() : null;
  }

  /** An upload belongs to one conversation, so one from elsewhere is uploaded again. */
  async copyTo(conversation) {
    for (const item of this.items.filter(({ stored }) => stored.conversation !== conversation)) {
      const file = new File([await contentOf(this.chat.api, item.stored)], item.stored.name);
      item.stored = await this.upload(file, { signal: item.stop.signal, onProgress() {} });
      this.onChange();
    }
  }
}

async function upload(chat, file, options) {
  await chat.api.identity.beforeWriting?.();
  const conversation = await chat.ensureConversation();
  const url = `${chat.api.base}/conversations/${conversation}/attachments`;
  return { ...(await asCaller(chat.api, (headers) => postFile(url, headers, file, options))), conversation };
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

function contentOf(api, file, query = "") {
  return asCaller(api, async (headers) => {
    const response = await fetch(`${api.base}/attachments/${file.id}${query}`, { headers }).catch(() => null);
    if (!response?.ok) throw new ApiError(response?.status ?? 0, gettext("The file could not be loaded."));
    return response.blob();
  });
}

/** A blob's address, as an <img> or a link cannot carry a bearer token. */
const addressOf = async (...request) => URL.createObjectURL(await contentOf(...request));

export function renderAttachments(files, chat) {
  return el("div", { class: "files" }, files.map((file) => (isPhoto(file) ? photo(file, chat) : downloadable(file, chat))));
}

export function downloadable(file, chat) {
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
