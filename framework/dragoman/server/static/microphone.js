// Push to talk.

import { unless } from "./dom.js";
import { Problem } from "./request.js";

const TAP_MS = 400; // anything shorter holds no word

// Records until `released` settles or the time is up, and says which. Gives null for a mere tap.
// `onListening` gets the seconds that are left, once a second.
export async function record(released, maxSeconds, signal, onListening) {
  const opening = navigator.mediaDevices?.getUserMedia({ audio: true }) ?? Promise.reject();
  const opened = opening.catch(() => Promise.reject(new Problem("no_microphone")));
  let timer;
  try {
    const stream = await unless(signal, Promise.race([opened, released]));
    if (!stream) return null;
    const recorder = new MediaRecorder(stream);
    const recorded = new Promise((resolve) => (recorder.ondataavailable = resolve));
    const started = performance.now();
    const stopped = new Promise((resolve) => {
      const tick = () => {
        const left = maxSeconds - 2 - (performance.now() - started) / 1000;
        if (left <= 0) resolve(true);
        else onListening(Math.ceil(left));
      };
      timer = setInterval(tick, 1000);
      recorder.onstop = () => resolve(true); // as when the microphone is unplugged
      recorder.start();
      tick();
    });
    const isCut = Boolean(await unless(signal, Promise.race([released, stopped])));
    const isTap = !isCut && performance.now() - started < TAP_MS;
    recorder.stop();
    const { data } = await unless(signal, recorded);
    return data.size && !isTap ? { audio: data, isCut } : null;
  } finally {
    clearInterval(timer);
    opened.then((stream) => stream.getTracks().forEach((track) => track.stop()), () => {});
  }
}

// Calls `onPress(released)` when the button is held by pointer, Space or Enter, or `key` is held.
export function onHold(button, key, signal, onPress) {
  let release = null;
  const press = () => {
    if (release || button.matches(":disabled") || document.querySelector("dialog[open]")) return;
    onPress(new Promise((resolve) => (release = resolve)));
  };
  const letGo = () => {
    release?.();
    release = null;
  };
  const isOurs = (event) =>
    event.key === key
      ? !event.target.matches("textarea, select")
      : event.target === button && [" ", "Enter"].includes(event.key);
  const onKey = (event) => {
    if (!isOurs(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) press();
  };
  button.addEventListener("pointerdown", (event) => event.button === 0 && press());
  button.addEventListener("contextmenu", (event) => event.preventDefault());
  addEventListener("keydown", onKey, { signal });
  for (const type of ["pointerup", "pointercancel", "keyup", "blur"]) addEventListener(type, letGo, { signal });
}
