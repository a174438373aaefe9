// Reads turns aloud, each after the one before.

import { hush, localVoice, play, speakLocally } from "./voice.js";

export class Narrator {
  failed = new Set(); // the turns that were not spoken
  #waiting = []; // each has its `turn`, and maybe its audio `clips`
  #current = null;
  #isPaused = false;

  // `onChange` gets a turn whose voice has failed or worked. `onVoice` hears that the server's is back.
  constructor(session, speakers, { onChange, onVoice }) {
    Object.assign(this, { session, speakers, onChange, onVoice });
  }

  // Says whether a turn's voice is "ready", has "failed" so that trying again may help, or is "none".
  voiceOf(turn) {
    if (this.failed.has(turn)) return "failed";
    return turn.into && localVoice(turn.into) ? "ready" : this.#serversVoice(turn);
  }

  add(turn, clips) {
    this.#waiting.push({ turn, clips });
    this.#next();
  }

  // Reads a turn at once, as its listener has asked.
  repeat(turn) {
    this.#interrupt();
    this.#waiting = [{ turn, isRetry: true }, ...this.#waiting.filter((each) => each.turn !== turn)];
    this.#next();
  }

  remove(turn) {
    if (this.#current?.turn === turn) this.#interrupt();
    this.#waiting = this.#waiting.filter((each) => each.turn !== turn);
    this.failed.delete(turn);
    this.#next();
  }

  // Keeps silent, as while the microphone is open.
  pause() {
    this.#isPaused = true;
    this.#interrupt();
  }

  resume() {
    this.#isPaused = false;
    this.#next();
  }

  // A turn that has begun may be cut short. A notice waits until it is heard to its end.
  #interrupt() {
    const { turn, clips, hasBegun } = this.#current ?? {};
    if (turn && (turn.isNotice || !hasBegun)) this.#waiting.unshift({ turn, clips });
    this.#current = null;
    hush();
  }

  async #next() {
    if (this.#current || this.#isPaused || !this.#waiting.length) return;
    const reading = (this.#current = this.#waiting.shift());
    const mark = (hasFailed) => {
      this.failed[hasFailed ? "add" : "delete"](reading.turn);
      this.onChange(reading.turn);
    };
    const speak = await this.#prepare(reading);
    if (this.#current !== reading) return;
    reading.hasBegun = true;
    mark(!speak && this.voiceOf(reading.turn) !== "none");
    await speak?.().catch(() => this.#current === reading && mark(true));
    if (this.#current !== reading) return;
    this.#current = null;
    this.#next();
  }

  #serversVoice(turn) {
    return this.speakers[turn.side].direction?.voice ?? "ready";
  }

  // Gives a function that speaks a turn with the server's voice, or else with a local one; or null.
  async #prepare({ turn, clips, isRetry }) {
    const [servers, voice] = [this.#serversVoice(turn), localVoice(turn.into)];
    if (!clips && (servers === "ready" || (servers === "failed" && isRetry && !voice))) {
      const replies = await this.session.postTranslation("speak", turn).catch(() => [{}]);
      for (const { problem } of replies) if (problem) console.warn(problem);
      if (replies.every((reply) => reply.speech)) clips = replies.map((reply) => reply.speech);
    }
    if (clips && servers === "failed") {
      this.speakers[turn.side].direction.voice = "ready";
      this.onVoice();
    }
    if (clips) return () => play(clips);
    const words = voice && (await this.#spokenForm(turn));
    return words ? () => speakLocally(words, voice) : null;
  }

  // Gives a translation as words, for a local voice. With no server, only one that is in words already.
  async #spokenForm(turn) {
    const { text } = turn.found;
    if (!/[\p{N}\p{S}%/]/u.test(text)) return text;
    return this.session.postTranslation("spoken", turn).then((replies) => replies.map((reply) => reply.text).join(" "), () => null);
  }
}
