// A replay's progress. Once it has ended, the page is loaded again with the answers.
import { byId, setText } from "../chat/dom.js";
import { get } from "../desk/request.js";

const POLL_MS = 1000;
const panel = byId("progress");

while (panel) {
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  const progress = await get(panel.dataset.url).catch(() => null);
  if (!progress) continue;
  if (!progress.is_running) {
    location.reload();
    break;
  }
  panel.querySelector("progress").value = progress.played;
  setText(byId("played"), String(progress.played));
  setText(byId("spent"), progress.cost.toFixed(4));
}
