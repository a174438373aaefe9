// The finished turns: shows them, speaks them, and sees that the server has them.

import { showTurn } from "./cards.js";
import { $, scrollDown } from "./dom.js";
import { Session } from "./session.js";
import { say } from "./status.js";
import { withinLimit } from "./text.js";
import { showTopics } from "./topics.js";
import { hush, localVoice, play, speakLocally } from "./voice.js";

const RETRY_SECONDS = 4;

export class Transcript {
  #failedVoices = new Set(); // the ids of the turns that were not spoken
  #isLate = false; // whether the server is behind, after a failure
  #retry = null;
  #asked = null; // the turn that was last to be spoken

  constructor(conversation, about, speakers, signal) {
    Object.assign(this, { conversation, about, speakers, signal });
    this.session = new Session(conversation, about.limits, (turn) => this.changed(turn));
    signal.addEventListener("abort", () => this.session.close());
  }

  // Stores the conversation, and shows the turn that has changed, if any has.
  changed(turn) {
    if (this.signal.aborted) return;
    if (!this.conversation.keep()) say(this.speakers, "not_kept", { kind: "error" });
    $("#save").disabled = $("#copy").disabled = !this.conversation.standing.length;
    if (turn) this.#show(turn);
  }

  showAll() {
    this.conversation.turns.forEach((turn) => this.#show(turn));
  }

  // Adds a turn at once, whether or not the server is there. `speech` is its audio, if known.
  add(turn, speech) {
    this.conversation.turns.push(Object.assign(turn, { state: "unsent" }));
    this.changed(turn);
    scrollDown();
    if (turn.found.text) this.#speak(turn, speech && [speech], this.#direction(turn)?.voice ?? "ready");
    this.catchUp();
  }

  // Sends what the server lacks, and fetches what the page lacks. It tries until that works.
  async catchUp() {
    const { conversation, session, signal } = this;
    clearTimeout(this.#retry);
    if (signal.aborted || !(conversation.turns.length || conversation.withdrawals.length)) return;
    try {
      await session.call();
      this.#isLate = false;
      for (const turn of conversation.standing.slice(-3).reverse()) await this.translateBack(turn);
      const hasTopics = this.about.dialog_lms && conversation.standing.length;
      const topics = hasTopics ? await session.call("GET", "weights") : [];
      if (!signal.aborted) showTopics(topics, this.speakers[0].messages);
    } catch {
      if (signal.aborted) return;
      this.#isLate = true;
      this.showAll();
      clearTimeout(this.#retry);
      this.#retry = setTimeout(() => this.catchUp(), 1000 * RETRY_SECONDS);
    }
  }

  async translateBack(turn) {
    if (turn.back !== undefined || !(turn.found?.text ?? turn.found?.draft)) return;
    const replies = await this.#inParts("back", turn).catch((error) => {
      if (error.key !== "failed") throw error; // it is asked again when the server is back
      return [{}];
    });
    const parts = replies.map((reply) => reply.back);
    if (turn.withdrawn) return;
    turn.back = parts.every(Boolean) ? parts.join(" ") : null;
    this.changed(this.conversation.turns.includes(turn) && turn);
  }

  #direction(turn) {
    return this.speakers[turn.side].direction;
  }

  #show(turn) {
    if (this.signal.aborted) return;
    const { scrollHeight, scrollTop, clientHeight } = $("#conversation");
    const servers = this.#direction(turn)?.voice ?? "ready";
    const usual = !turn.withdrawn && localVoice(turn.into) ? "ready" : servers;
    showTurn(turn, this.speakers[turn.side], this.speakers[1 - turn.side], {
      voice: this.#failedVoices.has(turn.id) ? "failed" : usual,
      isLate: this.#isLate,
      onPlay: () => this.#speak(turn, null, servers === "none" || usual !== servers ? "none" : "ready"),
      onWithdraw: () => this.#withdraw(turn),
    });
    if (scrollHeight - scrollTop - clientHeight < 40) scrollDown(); // a card may have grown
  }

  async #inParts(path, { found, into: lang }) {
    const replies = [];
    for (const text of withinLimit(found.text ?? found.draft, this.about.limits.translated_characters)) {
      replies.push(await this.session.call("POST", path, { text, lang }));
    }
    return replies;
  }

  // Speaks with the server's voice if that is "ready", and otherwise with a local one.
  async #speak(turn, clips, servers) {
    const { into } = (this.#asked = turn);
    if (!clips && servers === "ready") {
      const replies = await this.#inParts("speak", turn).catch(() => [{}]);
      for (const { problem } of replies) if (problem) console.warn(problem);
      if (replies.every((reply) => reply.speech)) clips = replies.map((reply) => reply.speech);
    }
    const voice = !clips && localVoice(into);
    const words = voice && (await this.#spokenForm(turn));
    if (this.signal.aborted || turn.withdrawn) return;
    if (clips && this.#direction(turn)?.voice === "failed") {
      this.#direction(turn).voice = "ready";
      this.onVoice();
    }
    const mayPlay = this.#asked === turn && !$(".listening");
    const mark = (hasFailed) => {
      this.#failedVoices[hasFailed ? "add" : "delete"](turn.id);
      this.#show(turn);
    };
    mark(!clips && !words && (voice || this.#direction(turn)?.voice !== "none"));
    if (mayPlay && (clips || words)) {
      await (clips ? play(clips) : speakLocally(words, voice)).catch(() => mark(true));
    }
  }

  // Gives a translation as words, for a local voice. With no server, only one that is in words already.
  async #spokenForm(turn) {
    const { text } = turn.found;
    if (!/[\p{N}\p{S}%/]/u.test(text)) return text;
    return this.#inParts("spoken", turn).then((replies) => replies.map((reply) => reply.text).join(" "), () => null);
  }

  #withdraw(turn) {
    const speaker = this.speakers[turn.side];
    if (this.#asked === turn) hush();
    this.conversation.withdrawals.push(...this.session.partsOf(turn).map((part) => part.id));
    speaker.edit(turn.text, !turn.found.text);
    speaker.input.focus();
    for (const key of Object.keys(turn)) if (!["id", "side"].includes(key)) delete turn[key];
    this.changed(Object.assign(turn, { withdrawn: true }));
    this.catchUp();
  }
}
