// Plays a stream's speech as it comes. The server takes it that all is played in order and at once,
// and so knows its echo.

import { withinLimit } from "./text.js";

export class StreamVoice {
  isOpen = true; // whether the stream takes more to say
  #readings = new Map(); // by the number that their speech frames have
  #sources = new Map(); // the audio that plays or waits to, each with its reading
  #receiving = null; // the reading that the next binary frames belong to
  #said = 0; // counts down, since the stream's own turns count up
  #end = 0; // of all the audio, by the context's clock
  #isClosed = false;
  #finish;

  // `send` gives the stream a command.
  constructor(context, send, narrator, limit) {
    Object.assign(this, { context, send, narrator, limit });
    this.finished = new Promise((resolve) => (this.#finish = resolve));
  }

  // Notes that a turn's speech will come under this number.
  expect(turn, number) {
    this.#readings.set(number, { turn, isDue: true, start: Infinity });
  }

  // Has a turn spoken, unless its speech is on its way. Gives false if the stream cannot.
  speak(turn) {
    if (this.#unfinished().some((reading) => reading.turn === turn)) return true;
    if (!this.isOpen) return false;
    this.expect(turn, --this.#said);
    for (const text of withinLimit(turn.found.text, this.limit)) this.send({ type: "say", text, lang: turn.into, turn: this.#said });
    return true;
  }

  // Stops a turn for good. The server can only stop everything, so the others are said again.
  remove(turn) {
    const others = this.#unfinished().map((reading) => reading.turn).filter((other) => other !== turn);
    this.#readings.clear();
    this.send({ type: "hush" });
    this.#stop();
    for (const other of others) this.narrator.add(other);
  }

  // Takes a speech frame, which announces a sentence.
  announce({ turn: number, text, problem }) {
    const reading = (this.#receiving = this.#readings.get(number));
    if (!reading) return;
    if (problem) {
      console.warn(problem);
      this.#readings.delete(number);
      return this.narrator.read(reading.turn);
    }
    reading.isDue = !reading.turn.found.text.trim().endsWith(text.trim());
    this.narrator.mark(reading.turn, false);
  }

  play(pcm) {
    const { context } = this;
    if (!this.#receiving) return;
    const samples = Float32Array.from(new Int16Array(pcm), (sample) => sample / 32768);
    const source = context.createBufferSource();
    const buffer = context.createBuffer(1, samples.length, context.sampleRate);
    buffer.getChannelData(0).set(samples);
    Object.assign(source, { buffer, onended: () => this.#forget(source) }).connect(context.destination);
    const start = Math.max(this.#end, context.currentTime + 0.02); // a start in the past would overlap the next
    source.start(start);
    this.#end = start + buffer.duration;
    this.#receiving.start = Math.min(this.#receiving.start, start);
    this.#sources.set(source, this.#receiving);
  }

  // Falls silent. A turn that had not begun, or a notice that had not ended, is marked as not
  // spoken, until the server says it after all.
  interrupt() {
    for (const reading of this.#unfinished()) {
      if (reading.turn.isNotice || reading.start > this.context.currentTime) this.narrator.mark(reading.turn, true);
      Object.assign(reading, { isDue: false, start: Infinity });
    }
    this.#stop();
  }

  // Marks the turns whose speech has not all come as not spoken.
  giveUp() {
    for (const reading of this.#unfinished().filter(({ isDue }) => isDue)) {
      reading.isDue = false;
      this.narrator.mark(reading.turn, true);
    }
  }

  // The stream has ended. What has come is played to its end.
  close() {
    this.isOpen = false;
    this.#isClosed = true;
    this.giveUp();
    this.#forget();
  }

  #unfinished() {
    const sounding = new Set(this.#sources.values());
    return [...this.#readings.values()].filter((reading) => reading.isDue || sounding.has(reading));
  }

  #stop() {
    for (const source of this.#sources.keys()) source.stop();
    this.#sources.clear();
    this.#receiving = null;
    this.#end = 0;
    this.#forget();
  }

  #forget(source) {
    this.#sources.delete(source);
    if (this.#isClosed && !this.#sources.size) this.#finish();
  }
}
