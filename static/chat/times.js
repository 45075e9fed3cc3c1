import { el } from "./dom.js";

const format = (options) => new Intl.DateTimeFormat(document.documentElement.lang, options).format;

/** Each takes a Date, and writes it in the reader's own zone. */
export const asDay = format({ dateStyle: "medium" });
export const asDayAndTime = format({ dateStyle: "medium", timeStyle: "short" });
const asTime = format({ timeStyle: "short" });

export function messageTime(at) {
  const moment = new Date(at);
  const text = asDay(moment) === asDay(new Date()) ? asTime(moment) : asDayAndTime(moment);
  return el("time", { datetime: moment.toISOString(), title: asDayAndTime(moment) }, text);
}
