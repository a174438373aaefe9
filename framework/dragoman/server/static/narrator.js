// Reads turns aloud, each after the one before.

import { hush, localVoice, play, speakLocally } from "./voice.js";

const ECHO_MS = 400; // for which a voice may still reach the microphone after its end

export class Narrator {
  live = null; // the latest stream's voice, which speaks in its place while hands-free is on
  failed = new Set(); // the turns that were not spoken
  #waiting = []; // each has its `turn`, and maybe its audio `clips`
  #current = null;
  #isPaused = false;
  #audibleUntil = 0;

  // `onChange` gets a turn whose voice has failed or worked. `onVoice` hears that the server's is back.
  constructor(session, speakers, { onChange, onVoice }) {
    Object.assign(this, { session, speakers, onChange, onVoice });
  }

  // Says whether a turn's voice is "ready", has "failed" so that trying again may help, or is "none".
  voiceOf(turn) {
    if (this.failed.has(turn)) return "failed";
    return turn.into && localVoice(turn.into) ? "ready" : this.#serversVoice(turn);
  }

  // Says whether the microphone may hear a voice other than the stream's.
  get isAudible() {
    return performance.now() < this.#audibleUntil;
  }

  add(turn, clips) {
    if (!this.live?.speak(turn)) this.read(turn, clips);
  }

  // Reads a turn without the stream.
  read(turn, clips) {
    this.#waiting.push({ turn, clips });
    this.#next();
  }

  mark(turn, hasFailed) {
    this.failed[hasFailed ? "add" : "delete"](turn);
    this.onChange(turn);
  }

  // Reads a turn at once, as its listener has asked. A stream first ends what it is saying.
  repeat(turn) {
    if (this.live?.speak(turn)) return;
    this.#interrupt();
    this.#waiting = [{ turn, isRetry: true }, ...this.#waiting.filter((each) => each.turn !== turn)];
    this.#next();
  }

  remove(turn) {
    if (this.#current?.turn === turn) this.#interrupt();
    this.#waiting = this.#waiting.filter((each) => each.turn !== turn);
    this.failed.delete(turn);
    this.live?.remove(turn);
    this.#next();
  }

  // Keeps silent, as while the microphone is open.
  pause() {
    this.#isPaused = true;
    this.live?.interrupt();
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
    this.#endReading();
    hush();
  }

  #endReading() {
    this.#current = null;
    this.#audibleUntil = Math.min(this.#audibleUntil, performance.now() + ECHO_MS);
  }

  async #next() {
    if (this.#current || this.#isPaused || !this.#waiting.length) return;
    const reading = (this.#current = this.#waiting.shift());
    const speak = await this.#prepare(reading);
    if (this.live?.isOpen === false) await this.live.finished;
    if (this.#current !== reading) return;
    reading.hasBegun = true;
    if (speak) this.#audibleUntil = Infinity;
    this.mark(reading.turn, !speak && this.voiceOf(reading.turn) !== "none");
    await speak?.().catch(() => this.#current === reading && this.mark(reading.turn, true));
    if (this.#current !== reading) return;
    this.#endReading();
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
