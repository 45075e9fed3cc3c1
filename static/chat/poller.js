// Reached after three quiet minutes. It is less than the server waits before it e-mails an unseen answer.
const MAX_IDLE_MS = 60000;
const MAX_RETRY_MS = 5000;
const APPLYING_MS = 1000;

/** Follows one conversation at the server's pace, and more slowly while nothing happens or nobody looks. */
export class Poller {
  constructor(api, conversationId, { onState, onError }) {
    Object.assign(this, { api, conversationId, onState, onError });
    this.cursor = null;
    this.quietPolls = 0;
    this.failures = 0;
    this.latest = 0;
    this.applying = new Set(); // The proposals that the shop is working on.
  }

  /** Polls now. The answer to any poll still under way is dropped, as it may be older than this one's. */
  async wake() {
    this.quietPolls = 0;
    await this.poll();
  }

  stop() {
    clearTimeout(this.timer);
    this.latest += 1;
  }

  async poll() {
    this.stop();
    const mine = this.latest;
    const query = this.cursor === null ? "" : `?after=${this.cursor}`;
    let state;
    try {
      state = await this.api.get(`/conversations/${this.conversationId}/turns${query}`);
    } catch (error) {
      if (mine !== this.latest) return;
      if (error.isTransient) this.schedule(Math.min(500 * 2 ** this.failures++, MAX_RETRY_MS));
      this.onError(error);
      return;
    }
    if (mine !== this.latest) return;
    this.failures = 0;
    this.cursor = state.cursor;
    this.quietPolls = state.busy || state.turns.length ? 0 : this.quietPolls + 1;
    for (const { action } of state.turns) {
      if (action?.status === "applying") this.applying.add(action.id);
      else this.applying.delete(action?.id);
    }
    this.schedule(this.delayAfter(state));
    this.onState(state);
  }

  delayAfter({ poll_after_ms: pace, mode, waiting }) {
    if (document.hidden) return Math.min(Math.max(pace, 2000) * 1.5 ** this.quietPolls, MAX_IDLE_MS);
    if (this.applying.size) return Math.min(pace, APPLYING_MS);
    // Someone who is waiting for a person should not also wait for the poll.
    return Math.min(pace * 1.3 ** this.quietPolls, mode === "staff" || waiting ? 2 * pace : MAX_IDLE_MS);
  }

  schedule(ms) {
    this.timer = setTimeout(() => this.poll(), ms);
  }
}
