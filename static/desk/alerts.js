/** Tells an agent who wants them: by a count, and for someone new by a sound and a notification. */
import { byId } from "../chat/dom.js";

const MUTED = "support-desk:muted", MOST_NOTIFICATIONS = 3;
const title = document.title;
const inbox = document.querySelector("[data-poll]");
const mayNotify = (answer) => window.Notification?.permission === answer;
let known, audio;

function chime() {
  // A browser keeps a page silent until it has been clicked or typed in.
  if (localStorage.getItem(MUTED) || navigator.userActivation?.hasBeenActive === false) return;
  audio ??= new AudioContext();
  [660, 880].forEach((frequency, index) => {
    const start = audio.currentTime + index * 0.13;
    const tone = new OscillatorNode(audio, { frequency }), volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.15, start).exponentialRampToValueAtTime(0.001, start + 0.4);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.4);
  });
}

function notify({ key, conversation, title, body }) {
  const notification = new Notification(title, { body, tag: key });
  notification.onclick = () => {
    window.focus();
    notification.close();
    const isUnhandled = document.dispatchEvent(new CustomEvent("desk:open", { detail: conversation, cancelable: true }));
    if (isUnhandled) location.assign(`${inbox.href}?open=${conversation}`);
  };
}

export function announce(alerts) {
  inbox.querySelector(".count").textContent = alerts.length || "";
  document.title = alerts.length ? `(${alerts.length}) ${title}` : title;
  const fresh = known ? alerts.filter(({ key }) => !known.has(key)) : [];
  known = new Set(alerts.map(({ key }) => key));
  if (!fresh.length) return;
  chime();
  byId("announcement").textContent = `${fresh[0].title}. ${fresh[0].body}`;
  if (!mayNotify("granted") || document.hasFocus()) return;
  try {
    fresh.slice(0, MOST_NOTIFICATIONS).forEach(notify);
  } catch {
    // Android shows notifications only from a service worker.
  }
}

export function offerAlertSettings(mute, allow) {
  const show = () => {
    mute.setAttribute("aria-pressed", Boolean(localStorage.getItem(MUTED)));
    allow.hidden = !mayNotify("default");
  };
  mute.addEventListener("click", () => {
    localStorage.setItem(MUTED, localStorage.getItem(MUTED) ? "" : "yes");
    show();
    chime();
  });
  allow.addEventListener("click", () => Notification.requestPermission().then(show));
  show();
}
