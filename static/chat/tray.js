import { ApiError } from "./api.js";
import { byId, el } from "./dom.js";

// The server has the same limits. Knowing them here spares a long upload that would be refused.
const MAX_MEGABYTES = 10;
const MAX_FILES = 5;
const UPLOAD_TIMEOUT_MS = 5 * 60 * 1000;

/** The files that will go with the next message. The chat and the desk both have one. */
export class Tray {
  items = [];

  /**
   * `upload(file, {signal, onProgress})` stores a file, and `preview(stored)` gives the address of its small copy.
   * `onChange()` is called whenever `files` or `uploading` has changed.
   */
  constructor({ dropZone, scroller, upload, preview, complain, onChange }) {
    Object.assign(this, { scroller, upload, preview, complain, onChange });
    const picker = byId("file-picker");
    byId("attach").addEventListener("click", () => picker.click());
    picker.addEventListener("change", () => {
      this.add([...picker.files]);
      picker.value = "";
    });
    dropZone.addEventListener("paste", (event) => {
      const { files, types } = event.clipboardData;
      // Office programs put a picture of the copied text beside the text itself.
      if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
      event.preventDefault();
      this.add([...files]);
    });
    dropZone.dataset.dropHint = gettext("Drop photos or PDFs here");
    for (const name of ["dragover", "dragleave", "drop"]) {
      dropZone.addEventListener(name, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        dropZone.classList.toggle("dropping", name === "dragover");
        if (name === "drop") this.add([...event.dataTransfer.files]);
      });
    }
  }

  add(files) {
    this.complain("");
    for (const file of files) {
      if (this.items.length >= MAX_FILES) {
        return this.complain(interpolate(gettext("A message can have at most %s files."), [MAX_FILES]));
      }
      if (file.size > MAX_MEGABYTES * 1e6) {
        this.refuse(file, interpolate(gettext("A file can be at most %s MB."), [MAX_MEGABYTES]));
      } else this.start(file);
    }
  }

  get files() {
    return this.items.map((item) => item.stored).filter(Boolean);
  }

  /** The names of the files that are not stored yet. */
  get uploading() {
    return this.items.filter((item) => !item.stored).map((item) => item.name);
  }

  /** Shows the stored files of an unsent message. Uploads under way are stopped, as they belong to the message that is being left. */
  show(files) {
    if (this.uploading.length) this.reportLeft(this.uploading);
    for (const item of this.items.splice(0)) item.stop.abort();
    byId("tray").replaceChildren();
    for (const stored of files) {
      const item = Object.assign(this.place(stored), { stored });
      if (isPhoto(stored)) showPicture(item.node, this.preview(stored), stored.name);
    }
  }

  place(file, progress) {
    const item = { name: file.name, stop: new AbortController() };
    const onclick = () => {
      this.remove(item);
      byId("attach").focus();
    };
    const remove = el("button", { type: "button", "aria-label": interpolate(gettext("Remove %s"), [file.name]), onclick });
    item.node = el("li", { title: file.name }, fileLabel(file), progress, remove);
    this.items.push(item);
    byId("tray").append(item.node);
    return item;
  }

  start(file) {
    const progress = el("progress", { max: 1, value: 0, "aria-label": gettext("Uploading") });
    const height = this.scroller.clientHeight;
    const item = this.place(file, progress);
    this.scroller.scrollTop += height - this.scroller.clientHeight; // The tray must not cover the latest message.
    this.onChange();
    item.done = this.store(item, file, progress);
  }

  async store(item, file, progress) {
    const local = URL.createObjectURL(file);
    const isShown = showPicture(item.node, local, file.name).finally(() => URL.revokeObjectURL(local));
    try {
      item.stored = await this.upload(file, { signal: item.stop.signal, onProgress: (part) => (progress.value = part) });
    } catch (error) {
      if (!item.stop.signal.aborted) this.refuse(file, error.message, error.isTransient && (() => this.add([file])));
      item.hasFailed = !item.stop.signal.aborted;
      return this.remove(item);
    }
    progress.remove();
    this.onChange();
    // Most browsers cannot show a HEIC until the server has made a JPEG of it.
    if (isPhoto(item.stored) && !(await isShown)) showPicture(item.node, this.preview(item.stored), file.name);
  }

  refuse(file, reason, retry) {
    this.complain(interpolate(gettext("%s was not added. %s"), [file.name, reason]), retry);
  }

  reportLeft(names) {
    this.refuse({ name: names.join(", ") }, gettext("You left before it was uploaded."));
  }

  /** The stored files once no upload is left, or null if one failed: a message must not leave without its photo. */
  async ready() {
    const awaited = [...this.items];
    await Promise.all(awaited.map((item) => item.done));
    if (awaited.some((item) => item.hasFailed)) return null;
    return this.uploading.length ? this.ready() : this.files;
  }

  remove(item) {
    item.stop.abort();
    item.node.remove();
    this.items = this.items.filter((other) => other !== item);
    this.onChange();
  }

  /** Takes out these stored files. */
  clear(files) {
    for (const item of this.items) if (files.some(({ id }) => id === item.stored?.id)) this.remove(item);
  }
}

async function showPicture(node, address, name) {
  const picture = el("img", { alt: name });
  try {
    picture.src = await address;
    await picture.decode();
  } catch {
    return false;
  }
  node.firstElementChild.replaceWith(picture);
  return true;
}

export const isPhoto = (file) => file.content_type.startsWith("image/");

export function fileLabel({ name, size }, tag = "span", attributes = {}) {
  const amount = size < 2 ** 20 ? `${Math.ceil(size / 1024)} KB` : `${(size / 2 ** 20).toFixed(1)} MB`;
  return el(
    tag,
    { class: "file", ...attributes },
    el("span", { class: "file-kind" }, name.split(".").at(-1).slice(0, 4).toUpperCase()),
    el("span", { class: "file-words" }, el("strong", {}, name), el("span", {}, amount)),
  );
}

/** `fetch` cannot tell how much of a body has gone. */
export function postFile(url, headers, file, { signal, onProgress }) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json", timeout: UPLOAD_TIMEOUT_MS });
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => {
      if (request.status === 201) resolve(request.response);
      else reject(new ApiError(request.status, request.response?.detail ?? gettext("The shop could not be reached.")));
    };
    signal.addEventListener("abort", () => request.abort());
    request.open("POST", url);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    const body = new FormData();
    body.set("file", file);
    request.send(body);
  });
}
