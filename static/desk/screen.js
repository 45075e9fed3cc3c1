import { byId, newClientId } from "../chat/dom.js";
import { postFile, Tray } from "../chat/tray.js";
import { fetched, parsed, repeat } from "./repeat.js";

const screen = byId("screen");
const entries = byId("entries");
const problem = byId("problem");
const box = screen.elements.text;
const tray =
  box &&
  new Tray({
    dropZone: screen.querySelector(".thread"),
    scroller: entries,
    complain: (message) => (problem.textContent = message),
    preview: ({ id }) => `${screen.dataset.files}${id}?small`,
    upload: (file, options) =>
      postFile(screen.dataset.files, { "X-CSRFToken": screen.elements.csrfmiddlewaretoken.value }, file, options),
  });
let version = "";
let unsent;

async function refresh() {
  const fresh = await (await fetched(`${screen.dataset.live}?version=${version}${document.hidden ? "" : "&looking"}`)).json();
  if (problem.textContent === screen.dataset.offline) problem.textContent = "";
  if (!fresh.entries || fresh.version === version) return;
  const following = !version || entries.scrollHeight - entries.scrollTop - entries.clientHeight < 60;
  version = fresh.version;
  // Entries are only added, so that an unfolded tool call stays open.
  entries.append(...[...parsed(fresh.entries).children].filter((entry) => !byId(entry.id)));
  byId("controls").replaceChildren(...parsed(fresh.controls).children);
  const orders = parsed(fresh.orders);
  if (orders.textContent.trim() !== byId("orders").textContent.trim()) byId("orders").replaceChildren(...orders.childNodes);
  if (following) entries.scrollTop = entries.scrollHeight;
}

screen.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = new FormData(screen, event.submitter);
  if (body.has("displacing")) body.set("act", "take_over");
  const text = box?.value;
  const files = ["reply", "note"].includes(body.get("act")) ? await tray.ready() : [];
  if (!files) return;
  const ids = files.map(({ id }) => id);
  for (const id of ids) body.append("attachments", id);
  const content = JSON.stringify([text, ids]);
  if (unsent?.content !== content) unsent = { content, id: newClientId() };
  body.set("client_id", unsent?.id ?? "");
  try {
    const response = await fetched(screen.action, { method: "POST", body });
    problem.textContent = (await response.json()).detail ?? "";
    if (response.ok && ["reply", "note"].includes(body.get("act"))) {
      if (box.value.startsWith(text)) box.value = box.value.slice(text.length);
      tray.clear(files);
      unsent = undefined;
      entries.scrollTop = entries.scrollHeight;
    }
    box?.focus();
    await refresh();
  } catch {
    problem.textContent = screen.dataset.offline;
  }
});

box?.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) screen.requestSubmit(screen.querySelector("[value=reply]"));
});

repeat(1500, () => refresh().catch(() => (problem.textContent = screen.dataset.offline)));
