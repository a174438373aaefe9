// The microphone and the loudspeaker.

const player = new Audio();

export function hush() {
  player.pause();
}

export function play(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  URL.revokeObjectURL(player.src);
  player.src = URL.createObjectURL(new Blob([bytes], { type: "audio/wav" }));
  // A browser may refuse to play unasked. The turn's Play button remains.
  player.play().catch(() => {});
}

// Records until `released` settles. Gives null if that was before the microphone opened.
export async function record(released, mostSeconds, onListening) {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers allow the microphone only on localhost or HTTPS. You can type.");
  }
  let early = false;
  released.then(() => (early = true));
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch(() => {
    throw new Error("The microphone cannot be used. Allow it for this page, or type.");
  });
  try {
    if (early) return null;
    const recorder = new MediaRecorder(stream);
    const recorded = new Promise((resolve) => (recorder.ondataavailable = resolve));
    recorder.start();
    onListening();
    const tooLong = new Promise((resolve) => setTimeout(resolve, 1000 * (mostSeconds - 1)));
    await Promise.race([released, tooLong]);
    recorder.stop();
    const { data } = await recorded;
    return data.size ? data : null;
  } finally {
    for (const track of stream.getTracks()) track.stop();
  }
}

// Calls `onPress(released)` when the button is held by pointer, Space or Enter, or `key` is held.
export function onHold(button, key, onPress) {
  let release = null;
  const press = () => {
    if (release || button.matches(":disabled")) return;
    onPress(new Promise((resolve) => (release = resolve)));
  };
  const letGo = () => {
    release?.();
    release = null;
  };
  const isOurs = (event) =>
    event.key === key
      ? !event.target.matches("input, select")
      : event.target === button && [" ", "Enter"].includes(event.key);
  button.addEventListener("pointerdown", (event) => event.button === 0 && press());
  button.addEventListener("contextmenu", (event) => event.preventDefault());
  addEventListener("keydown", (event) => {
    if (!isOurs(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) press();
  });
  for (const type of ["pointerup", "pointercancel", "keyup", "blur"]) addEventListener(type, letGo);
}
