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
  player.onended = player.onpause = player.onerror = null;
  URL.revokeObjectURL(player.src);
  player.removeAttribute("src");
  player.load();
  window.speechSynthesis?.cancel();
}

// Plays WAV files, given in base64, one after another, to their end. Fails if the browser will not.
export async function play(clips) {
  for (const clip of clips) {
    hush();
    const bytes = Uint8Array.from(atob(clip), (character) => character.charCodeAt(0));
    player.src = URL.createObjectURL(new Blob([bytes], { type: "audio/wav" }));
    await new Promise((resolve, reject) => {
      Object.assign(player, { onended: resolve, onerror: reject });
      player.onpause = () => player.ended || reject(); // as when the phone rings
      player.play().catch(reject);
    });
  }
}

// Finds a voice on this device. Any other would send the text to its maker.
export function localVoice(lang) {
  const tag = (code) => code.toLowerCase().replace("_", "-");
  const voices = (window.speechSynthesis?.getVoices() ?? []).filter(
    (voice) => voice.localService && tag(voice.lang).split("-")[0] === tag(lang).split("-")[0],
  );
  return voices.find((voice) => tag(voice.lang) === tag(lang)) ?? voices[0];
}

// Speaks a text to its end. It watches for that, since browsers do not always send the event.
export function speakLocally(text, voice) {
  hush();
  let timer;
  return new Promise((resolve, reject) => {
    const utterance = Object.assign(new SpeechSynthesisUtterance(text), { voice, lang: voice.lang, onerror: reject });
    speechSynthesis.speak(utterance);
    timer = setInterval(() => speechSynthesis.speaking || speechSynthesis.pending || resolve(), 250);
  }).finally(() => clearInterval(timer));
}
