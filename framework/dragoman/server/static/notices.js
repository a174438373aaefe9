// What both speakers should know before they start.

import { $, element } from "./dom.js";
import { directionNames, onePerLanguage, spans } from "./messages.js";
import { localVoice } from "./voice.js";

export function showNotices(speakers, about) {
  const readers = onePerLanguage(speakers.map((speaker) => speaker.messages));
  const notices = [];
  for (const { lang, into, translation, voice } of new Set(speakers.map((s) => s.direction).filter(Boolean))) {
    const keys = translation === "any" ? [] : [`notice_${translation}`];
    if (translation !== "none" && voice !== "ready" && !localVoice(into)) keys.push("notice_silent");
    notices.push(...keys.map((key) => readers.map((reader) => reader.span(key, directionNames(lang, into, reader)))));
  }
  notices.push(...about.keeps.map((file) => spans(readers, `notice_${file}`)));
  $("#notices").replaceChildren(...notices.map((lines) => element("p", {}, ...lines)));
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
