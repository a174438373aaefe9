// What both speakers should know before they start.

import { $, element } from "./dom.js";
import { directionNames, onePerLanguage, spans } from "./messages.js";
import { localVoice } from "./voice.js";

// The kinds of difference that speakers are told of. The API has more.
const KINDS = ["number", "unit", "negation", "name", "language", "meaning"];

// Makes a notice's lines, one for each reader, about those of the kinds that are checked or not.
function checks(readers, { lang, into, checked }, areChecked) {
  const kinds = KINDS.filter((kind) => checked.includes(kind) === areChecked);
  const listed = (reader) => new Intl.ListFormat(reader.lang).format(kinds.map((kind) => reader.text(`checked_${kind}`)));
  const key = areChecked ? "notice_checked" : "notice_unchecked";
  return kinds.length ? readers.map((reader) => reader.span(key, { ...directionNames(lang, into, reader), kinds: listed(reader) })) : [];
}

export function showNotices(speakers, about) {
  const readers = onePerLanguage(speakers.map((speaker) => speaker.messages));
  const notices = [];
  const compared = [];
  for (const direction of new Set(speakers.map((s) => s.direction).filter(Boolean))) {
    const { lang, into, translation, voice, weak } = direction;
    if (translation !== "none") compared.push(checks(readers, direction, true), checks(readers, direction, false));
    const keys = translation === "any" ? [] : [`notice_${translation}`];
    if (translation !== "none" && voice !== "ready" && !localVoice(into)) keys.push("notice_silent");
    if (weak) keys.push("notice_weak");
    notices.push(...keys.map((key) => readers.map((reader) => reader.span(key, directionNames(lang, into, reader)))));
  }
  notices.push(...about.keeps.map((file) => spans(readers, `notice_${file}`)));
  $("#notices").replaceChildren(...notices.map((lines) => element("p", {}, ...lines)));
  $("#checks").replaceChildren(...compared.filter((lines) => lines.length).map((lines) => element("p", {}, ...lines)));
}

export function showHint(speakers) {
  const lines = speakers.map(({ messages, side }) => {
    const key = Object.assign(messages.span("hint_key", { key: side + 1 }), { className: "keys" });
    const line = element("p", {}, messages.span("hint"), " ", key);
    line.dataset.side = side;
    return line;
  });
  $("#hint").replaceChildren(...lines);
}
