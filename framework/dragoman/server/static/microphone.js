// The microphone: push to talk, and a stream of samples.

import { unless } from "./dom.js";
import { Problem } from "./request.js";

const TAP_MS = 400; // anything shorter holds no word
const RATES = [16_000, 24_000, 44_100, 48_000]; // the usual ones, which the server takes

function open(audio) {
  const opening = navigator.mediaDevices?.getUserMedia({ audio }) ?? Promise.reject();
  return opening.catch(() => Promise.reject(new Problem("no_microphone")));
}

const close = (opened) => opened.then((stream) => stream.getTracks().forEach((track) => track.stop()), () => {});

// Starts Web Audio, which only a tap's own handler may do. It keeps the device's rate where it
// can, since Firefox connects a microphone at no other.
export function audioContext() {
  let context = new AudioContext();
  if (!RATES.includes(context.sampleRate)) {
    context.close();
    context = new AudioContext({ sampleRate: 48_000 });
  }
  context.resume().catch(() => {});
  return context;
}

// Opens the microphone until the signal is aborted, and gives the port that its samples come from.
// `onLost` hears that it was unplugged, or that a phone call has taken it.
export async function capture(context, signal, onLost) {
  const opened = open({ echoCancellation: true, channelCount: 1 });
  signal.addEventListener("abort", () => close(opened));
  const stream = await unless(signal, opened);
  await unless(signal, Promise.all([context.audioWorklet.addModule("static/capture.js"), context.resume()]));
  const node = new AudioWorkletNode(context, "capture", { channelCount: 1, channelCountMode: "explicit" });
  const source = context.createMediaStreamSource(stream);
  source.connect(node).connect(context.destination); // it gives silence, but may not run unless it is connected
  stream.getTracks()[0].addEventListener("ended", onLost, { signal });
  context.addEventListener("statechange", () => context.state === "running" || onLost(), { signal });
  signal.addEventListener("abort", () => {
    node.port.onmessage = null;
    source.disconnect();
  });
  // Samples that came before anyone listened would put the server's clock behind.
  node.port.start();
  return node.port;
}

// Records until `released` settles or the time is up, and says which. Gives null for a mere tap.
// `onListening` gets the seconds that are left, once a second.
export async function record(released, maxSeconds, signal, onListening) {
  const opened = open(true);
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
    close(opened);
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
