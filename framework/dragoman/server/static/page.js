// Starts the page, and works the controls that both speakers share.

import { Conversation } from "./conversation.js";
import { $, element, scrollDown } from "./dom.js";
import { Messages, label } from "./messages.js";
import { showHint, showNotices } from "./notices.js";
import { request } from "./request.js";
import { Speaker } from "./speaker.js";
import { clearStatus, say } from "./status.js";
import { showTopics } from "./topics.js";
import { Transcript } from "./transcript.js";
import { Turns } from "./turns.js";
import { allowSound, hush } from "./voice.js";

const RETRY_SECONDS = 3;
const VOICE_SECONDS = 300; // the server may have to download its voices

let directions = [];
let visit; // all that belongs to one conversation, and the means to stop it

async function patiently(call) {
  for (;;) {
    try {
      return await call();
    } catch {
      await new Promise((resolve) => setTimeout(resolve, 1000 * RETRY_SECONDS));
    }
  }
}

// No other feature is as new in Firefox. The page's own HTML names the browsers that will do.
if (!Intl.Segmenter) throw new Error("This browser is too old.");

const about = await patiently(() => request("GET", "model"));
const [first, second = first] = Object.keys(about.languages);
const languages = [first, second];
const readers = await patiently(() => Promise.all(languages.map(Messages.of)));

// Shows a conversation, in place of everything that the last one left.
function begin(conversation) {
  visit?.stop.abort();
  hush();
  const stop = new AbortController();
  const speakers = languages.map((lang, side) => new Speaker(side, lang, readers[side], about, conversation.boxes[side]));
  const transcript = Object.assign(new Transcript(conversation, about, speakers, stop.signal), { onVoice: announce });
  const turns = new Turns(transcript);
  visit = { stop, conversation, speakers, transcript, turns };
  for (const speaker of speakers) {
    speaker.listen(stop.signal, {
      onChange: () => {
        transcript.changed();
        turns.isTooLong(speaker);
      },
      onSend: () => turns.typed(speaker),
      onTalk: (released) => turns.spoken(speaker, released),
    });
  }
  $("#speakers").replaceChildren(...speakers.map((speaker) => speaker.form));
  $("#speakers").disabled = false;
  for (const list of ["#turns", "#pending"]) $(list).replaceChildren();
  clearStatus();
  showTopics([]);
  showHint(speakers);
  announce();
  scrollDown();
  transcript.changed();
  transcript.catchUp();
  turns.resume();
}

function announce() {
  for (const speaker of visit.speakers) speaker.direction = directions.find(({ lang }) => lang === speaker.lang);
  showNotices(visit.speakers, about);
  visit.transcript.showAll();
}

function save() {
  const { conversation } = visit;
  const href = URL.createObjectURL(new Blob([conversation.asCorpus()], { type: "application/json" }));
  element("a", { href, download: `${conversation.name}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

async function copy() {
  const { conversation, speakers } = visit;
  const copied = await navigator.clipboard?.writeText(conversation.asCorpus()).then(() => true, () => false);
  if (!$("#status button")) say(speakers, copied ? "copied" : "not_copied", { kind: copied ? "" : "error" });
}

const dialog = $("#restarting");
// Safari before 15.4 takes a dialog for any element.
dialog.showModal ??= () => dialog.toggleAttribute("open", true);
dialog.close ??= () => dialog.toggleAttribute("open", false);
$("#restart").onclick = () => {
  const { standing } = visit.conversation;
  $(".warning", dialog).hidden = standing.every((turn) => turn.state === "sent");
  $(".save", dialog).hidden = !standing.length;
  dialog.showModal();
  $(".keep", dialog).focus();
};
$(".keep", dialog).onclick = () => dialog.close();
$(".erase", dialog).onclick = () => {
  dialog.close();
  // Withdrawals hold no text, and the server must still hear of them.
  begin(Object.assign(new Conversation(), { withdrawals: visit.conversation.withdrawals }));
};
$(".save", dialog).onclick = $("#save").onclick = save;
$("#copy").onclick = copy;
addEventListener("click", allowSound, { capture: true });
addEventListener("pagehide", () => visit.transcript.session.close());
addEventListener("beforeunload", (event) => visit.turns.hasRecording && event.preventDefault());
window.speechSynthesis?.addEventListener?.("voiceschanged", announce);

document.documentElement.lang = readers[0].lang;
$("#turns").ariaLabel = readers.map((reader) => reader.text("transcript")).join(", ");
label(document, readers);
begin(Conversation.restored());
$("#restart").disabled = false;

directions = await patiently(() => request("GET", "directions", undefined, { seconds: VOICE_SECONDS }));
for (const { problems } of directions) problems.forEach((problem) => console.warn(problem));
announce();
