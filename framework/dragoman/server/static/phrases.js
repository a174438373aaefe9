// Offers approved phrases to tap: those like what a speaker types, or the answers to the last turn.

import { $, element, ignoreTaps, scrollDown } from "./dom.js";

const TYPING_PAUSE_MS = 200;

export class Phrases {
  #typist = null; // the speaker who typed last
  #asked = null; // the request that the list is for, or will be
  #timer = null;

  constructor(turns, isOffered) {
    Object.assign(this, { turns, isOffered });
    this.#show(null, []);
  }

  // Brings the list up to date, after a turn has changed, or a speaker has typed.
  update(typist = this.#typist) {
    if (!this.isOffered) return;
    this.#typist = typist;
    const { conversation, speakers, session, signal } = this.turns;
    const last = conversation.standing.slice(-1)[0];
    const text = typist?.input.value.trim() ?? "";
    const speaker = text ? typist : last?.found.text && speakers[1 - last.side];
    const asked = JSON.stringify([speaker?.side, text, last?.id]);
    if (asked === this.#asked) return;
    this.#asked = asked;
    clearTimeout(this.#timer);
    // Results may stay while their speaker types on. An answer never outlasts its question.
    if (!text || $("#phrases").dataset.side !== String(speaker.side)) this.#show(null, []);
    if (!speaker) return;
    this.#timer = setTimeout(async () => {
      const body = { text, lang: speaker.lang, speaker: speaker.roles.value };
      const found = signal.aborted ? null : await session.call("POST", "phrases", body).catch(() => null);
      if (asked !== this.#asked || signal.aborted) return;
      if (!found) this.#asked = null; // so that the next change tries again
      this.#show(speaker, found ?? [], text);
    }, text ? TYPING_PAUSE_MS : 0);
  }

  #show(speaker, phrases, typed) {
    const list = $("#phrases");
    const hasMoved = list.children.length && list.textContent !== phrases.map(({ source }) => source).join("");
    list.replaceChildren(...phrases.map((phrase) =>
      element("button", { type: "button", lang: speaker.lang, dir: "auto", onclick: () => this.turns.tapped(speaker, phrase, typed) }, phrase.source)));
    if (!phrases.length) return;
    Object.assign(list, { ariaLabel: speaker.messages.text("phrases"), dir: getComputedStyle(list.firstChild).direction });
    list.dataset.side = speaker.side;
    if (hasMoved) ignoreTaps();
    scrollDown();
  }
}
