// Runs in the audio thread, and posts the microphone's samples as frames of 16-bit PCM.

const FRAME_SECONDS = 0.032; // the server's voice detector takes as much at a time

class Capture extends AudioWorkletProcessor {
  #frame = new Int16Array(Math.round(FRAME_SECONDS * sampleRate));
  #filled = 0;

  process([[samples = []]]) {
    for (const sample of samples) {
      this.#frame[this.#filled++] = 32767 * Math.max(-1, Math.min(1, sample));
      if (this.#filled < this.#frame.length) continue;
      this.port.postMessage(this.#frame);
      this.#filled = 0;
    }
    return true;
  }
}

registerProcessor("capture", Capture);
