// The page's texts, in each reader's language.

import { element } from "./dom.js";
import { request } from "./request.js";

export function languageName(code, inLanguage = code) {
  if (code === "und") return "…"; // the model does not name it
  try {
    return new Intl.DisplayNames([inLanguage], { type: "language" }).of(code);
  } catch {
    return code;
  }
}

export class Messages {
  static async of(lang) {
    return Object.assign(new Messages(), await request("GET", `messages/${encodeURIComponent(lang)}`));
  }

  has(key) {
    return key in this.messages;
  }

  text(key, values = {}) {
    return this.#filled(this.messages[key], values);
  }

  // Gives the notice that `text`, which is in `lang`, was withdrawn; and the notice's language.
  withdrawalOf(text, lang) {
    const notice = this.#filled(this.withdrawal ?? this.messages.withdrawal, { text });
    return [notice, this.withdrawal ? lang : "en"];
  }

  #filled(message, values) {
    return message.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString(this.lang));
  }

  span(key, values) {
    return element("span", { lang: this.lang, dir: "auto" }, this.text(key, values));
  }
}

// Names a direction's languages, as the values of a message for `reader`.
export const directionNames = (lang, into, reader) =>
  ({ from: languageName(lang, reader.lang), into: languageName(into, reader.lang) });

export const onePerLanguage = (readers) => [...new Map(readers.map((reader) => [reader.lang, reader])).values()];

// Gives a text once in each of the readers' languages.
export function spans(readers, key, values) {
  return onePerLanguage(readers).map((reader) => reader.span(key, values));
}

// Fills in each element whose data-text names a message.
export function label(root, readers) {
  for (const each of root.querySelectorAll("[data-text]")) {
    each.replaceChildren(...spans(readers, each.dataset.text));
  }
}
