// The loudspeaker: the server's audio, or a voice of the browser's own.

const player = new Audio();
let isLocalVoiceAllowed = false;

// Starts both kinds of voice on nothing. iOS keeps each silent until a tap has started it once.
export function allowSound() {
  if (!player.getAttribute("src")) player.play().catch(() => {});
  const voice = !isLocalVoiceAllowed && window.speechSynthesis?.getVoices().find((each) => each.localService);
  if (!voice) return;
  isLocalVoiceAllowed = true;
  speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(""), { voice }));
}

export function hush() {
  player.onended = null;
  URL.revokeObjectURL(player.src);
  player.removeAttribute("src");
  player.load();
  window.speechSynthesis?.cancel();
}

// Plays WAV files, given in base64, one after another. Fails if the browser will not.
export async function play([first, ...others]) {
  hush();
  const bytes = Uint8Array.from(atob(first), (character) => character.charCodeAt(0));
  player.src = URL.createObjectURL(new Blob([bytes], { type: "audio/wav" }));
  if (others.length) player.onended = () => play(others).catch(() => {});
  await player.play().catch((error) => {
    if (error.name !== "AbortError") throw error; // which is only `hush`
  });
}

// Finds a voice on this device. Any other would send the text to its maker.
export function localVoice(lang) {
  const tag = (code) => code.toLowerCase().replace("_", "-");
  const voices = (window.speechSynthesis?.getVoices() ?? []).filter(
    (voice) => voice.localService && tag(voice.lang).split("-")[0] === tag(lang).split("-")[0],
  );
  return voices.find((voice) => tag(voice.lang) === tag(lang)) ?? voices[0];
}

export function speakLocally(text, voice) {
  hush();
  return new Promise((resolve, reject) => {
    const utterance = Object.assign(new SpeechSynthesisUtterance(text), { voice, lang: voice.lang });
    utterance.onend = resolve;
    utterance.onerror = ({ error }) => (["canceled", "interrupted"].includes(error) ? resolve() : reject(error));
    speechSynthesis.speak(utterance);
  });
}
