// The line that tells a speaker, or both, what is going on.

import { $, element } from "./dom.js";
import { spans } from "./messages.js";

// Shows a message. `buttons` maps the messages on buttons to what they do.
export function say(speakers, key, { kind = "", values, buttons = {} } = {}) {
  const readers = speakers.map((speaker) => speaker.messages);
  const made = Object.entries(buttons).map(([name, onclick]) =>
    element("button", { type: "button", className: name, onclick }, ...spans(readers, name)));
  $("#status").replaceChildren(...spans(readers, key, values), ...made);
  $("#status").className = kind;
  $("#status").dataset.side = speakers.length === 1 ? speakers[0].side : "";
}

export function clearStatus() {
  $("#status").replaceChildren();
  $("#status").className = "";
}
