// One connection to a session's stream.

import { Problem, TIMEOUT_SECONDS } from "./request.js";

const MAX_UNSENT_SECONDS = 15; // of audio; with more, the connection counts as lost

export class Stream {
  #socket;
  #timer;
  #maxUnsent;
  #close;

  // `onFrame` gets each text frame as an object, and each binary one as {type: "audio", pcm}.
  // `closed` says whether the stream came to its proper end.
  constructor(sessionId, query, onFrame) {
    const url = new URL(`api/sessions/${sessionId}/stream?${new URLSearchParams(query)}`, location.href);
    this.#socket = Object.assign(new WebSocket(url.href.replace(/^http/, "ws")), { binaryType: "arraybuffer" });
    this.#maxUnsent = 2 * query.rate * MAX_UNSENT_SECONDS;
    this.closed = new Promise((resolve) => (this.#close = resolve));
    this.#socket.onclose = ({ code }) => this.close(code === 1000);
    this.ready = new Promise((resolve, reject) => {
      this.closed.then(() => reject(new Problem("hands_free_refused")));
      this.#socket.onmessage = ({ data }) => {
        const frame = typeof data === "string" ? JSON.parse(data) : { type: "audio", pcm: data };
        if (frame.type === "error" || frame.type === "refused") console.warn(frame.problem);
        if (frame.type !== "ready") return onFrame(frame);
        clearTimeout(this.#timer);
        resolve();
      };
    });
    this.#closeSoon();
  }

  // Sends a command, or samples.
  send(frame) {
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    if (this.#socket.bufferedAmount > this.#maxUnsent) return this.close();
    this.#socket.send(frame instanceof Int16Array ? frame : JSON.stringify(frame));
  }

  // Says that no more audio comes. The server finishes the turn that is open, and closes.
  end() {
    this.send({ type: "end" });
    this.#closeSoon();
  }

  close(isProper = false) {
    clearTimeout(this.#timer);
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#close(isProper);
  }

  #closeSoon() {
    this.#timer = setTimeout(() => this.close(), 1000 * TIMEOUT_SECONDS);
  }
}
