/** The tab's one poll. The server answers 204 for as long as `version` is current. */
import { byId } from "../chat/dom.js";
import { announce } from "./alerts.js";
import { get } from "./request.js";

const BUSY_PAUSE = 1500, IDLE_PAUSE = 10_000, IDLE_AFTER = 60_000;
// The version leaves out what is rare and can wait, such as a colleague's tag or a new return.
// So it runs out, though only for an agent who is at the page.
const VERSION_LASTS = 120_000;
const address = document.querySelector("[data-poll]").dataset.poll;

function showConnection(state) {
  byId("signed-out").hidden = state !== "signed-out";
  byId("offline").hidden = state !== "offline";
  byId("signed-out").querySelector("a").search = new URLSearchParams({ next: location.pathname + location.search });
}

/** Asks with `query(isForced)` and hands each change to `show`. Returns a function that asks afresh at once. */
export function startPolling(query = () => ({}), show = () => {}) {
  let version = "", versionAt = 0, activeAt = Date.now(), isForced = false, timer, latest;
  const isIdle = () => Date.now() - activeAt >= IDLE_AFTER;

  async function ask() {
    clearTimeout(timer);
    latest?.abort();
    const mine = (latest = new AbortController());
    const isCurrent = !isForced && (isIdle() || Date.now() - versionAt < VERSION_LASTS);
    const search = new URLSearchParams({ ...query(isForced), version: isCurrent ? version : "" });
    let news;
    try {
      news = await get(`${address}?${search}`, { signal: mine.signal });
      showConnection("connected");
    } catch (error) {
      if (mine.signal.aborted) return;
      showConnection(error.needsSignIn || error.status === 403 ? "signed-out" : "offline");
    }
    timer = setTimeout(ask, isIdle() ? IDLE_PAUSE : BUSY_PAUSE);
    if (!news?.version) return;
    [version, versionAt, isForced] = [news.version, Date.now(), false];
    byId("paused").hidden = !news.paused;
    announce(news.alerts);
    show(news);
  }

  for (const type of ["keydown", "pointerdown", "pointermove"]) addEventListener(type, () => (activeAt = Date.now()));
  document.addEventListener("visibilitychange", () => document.hidden || ask());
  ask();
  return () => {
    isForced = true;
    return ask();
  };
}
