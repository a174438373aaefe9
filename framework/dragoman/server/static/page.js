// Starts the page, and works the controls that both speakers share.

import { Conversation } from "./conversation.js";
import { $, element, ignoreTaps, scrollDown } from "./dom.js";
import { HandsFree } from "./hands_free.js";
import { modelQuery, showLanguages } from "./languages.js";
import { Messages, label } from "./messages.js";
import { showHint, showNotices } from "./notices.js";
import { Phrases } from "./phrases.js";
import { request } from "./request.js";
import { Speaker } from "./speaker.js";
import { clearStatus, say } from "./status.js";
import { showTopics } from "./topics.js";
import { Transcript } from "./transcript.js";
import { Turns } from "./turns.js";
import { allowSound } from "./voice.js";

const RELOAD = 1; // in the older form of navigation timing, which is all that iOS 15.0 has
const RETRY_SECONDS = 3;
const VOICE_SECONDS = 300; // the server may have to download its voices

let served; // the chosen model: its `about`, its `languages` and their `readers`, and its `directions`
let wanted; // the id of the model that was last asked for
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

const restored = Conversation.restored(performance.navigation.type === RELOAD || document.wasDiscarded);
restored.keep(); // before anything can fail, since a reload would bring back what it has erased

// Fetches what the page needs of a model. The first stands in for one that the server no longer has.
async function load(id) {
  const models = await request("GET", "models");
  const model = models.length > 1 ? (models.find((each) => each.id === id) ?? models[0]).id : null;
  const about = await request("GET", `model${modelQuery(model)}`);
  const [first, second = first] = Object.keys(about.languages);
  const languages = [first, second];
  return { models, model, about, languages, readers: await Promise.all(languages.map(Messages.of)), directions: [] };
}

async function loadDirections(loaded) {
  const path = `directions${modelQuery(loaded.model)}`;
  loaded.directions = await patiently(() => (loaded === served ? request("GET", path, undefined, { seconds: VOICE_SECONDS }) : []));
  for (const { problems } of loaded.directions) problems.forEach((problem) => console.warn(problem));
  announce();
}

served = await patiently(() => load(restored.model));

// Shows a conversation, in place of everything that the last one left.
function begin(conversation) {
  visit?.stop.abort();
  const stop = new AbortController();
  const { models, model, about, languages, readers } = served;
  conversation.model = model;
  document.documentElement.lang = readers[0].lang;
  const named = (key) => readers.map((reader) => reader.text(key)).join(", ");
  $("#turns").ariaLabel = named("transcript");
  $("#languages").ariaLabel = named("language");
  $("#hands-free").ariaLabel = $("#hands-free").title = named("hands_free");
  for (const part of ["header", "aside", "dialog"]) label($(part), readers);
  showLanguages(models, model, (id) => (conversation.isEmpty ? changeLanguage(id) : askToErase(() => changeLanguage(id), true)));
  const speakers = languages.map((lang, side) => new Speaker(side, lang, readers[side], about, conversation.boxes[side]));
  const transcript = new Transcript(conversation, about, speakers, stop.signal, announce);
  const turns = new Turns(transcript);
  const handsFree = new HandsFree(turns);
  const phrases = new Phrases(turns, about.phrases);
  transcript.onChange = () => phrases.update();
  visit = { stop, conversation, speakers, transcript, turns, handsFree };
  for (const speaker of speakers) {
    speaker.listen(stop.signal, {
      onChange: () => {
        phrases.update(speaker);
        transcript.changed();
        turns.isTooLong(speaker);
      },
      onSend: () => {
        handsFree.dismiss();
        turns.typed(speaker);
      },
      onTalk: (released) => {
        handsFree.dismiss();
        turns.spoken(speaker, released);
      },
    });
  }
  $("#speakers").replaceChildren(...speakers.map((speaker) => speaker.form));
  $("#speakers").disabled = false;
  for (const speaker of speakers) speaker.fit();
  for (const list of ["#turns", "#pending"]) $(list).replaceChildren();
  clearStatus();
  showTopics([]);
  showHint(speakers);
  announce();
  if (conversation.isEmpty && model) $("#conversation").scrollTop = 0; // where the languages are
  else scrollDown();
  transcript.changed();
  transcript.catchUp();
  turns.resume();
}

function announce() {
  for (const speaker of visit.speakers) speaker.direction = served.directions.find(({ lang }) => lang === speaker.lang);
  showNotices(visit.speakers, served.about);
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
  if (copied) note({ isCopied: true });
  if (!$("#status :is(.cancel, .retry)")) say(speakers, copied ? "copied" : "not_copied", { kind: copied ? "" : "error" });
}

async function startOver() {
  begin(visit.conversation.erased());
  if (!visit.conversation.isCopied) return;
  note({ isCopied: false });
  const emptied = await navigator.clipboard?.writeText("").then(() => true, () => false);
  if (!emptied) say(visit.speakers, "still_copied", { kind: "error" });
}

// The conversation is erased only once the other model has answered.
async function changeLanguage(id) {
  wanted = id;
  const loaded = await load(id).catch((error) => say(visit.speakers, error.key ?? "failed", { kind: "error" }));
  if (!loaded || wanted !== id) return;
  served = loaded;
  startOver();
  loadDirections(loaded);
}

function note(facts) {
  Object.assign(visit.conversation, facts).keep();
}

const dialog = $("#restarting");
// Safari before 15.4 takes a dialog for any element.
dialog.showModal ??= () => dialog.toggleAttribute("open", true);
dialog.close ??= () => dialog.toggleAttribute("open", false);

function askToErase(erase, isForLanguage) {
  const { standing, isCopied } = visit.conversation;
  $(".switching", dialog).hidden = !isForLanguage;
  $(".behind", dialog).hidden = standing.every((turn) => turn.state === "sent");
  $(".copied", dialog).hidden = !isCopied;
  $(".save", dialog).hidden = !standing.length;
  $(".erase", dialog).onclick = () => {
    dialog.close();
    erase();
  };
  ignoreTaps();
  dialog.showModal();
  $(".keep", dialog).focus();
}

$("#restart").onclick = () => askToErase(startOver, false);
$("#hands-free").onclick = () => visit.handsFree.toggle();
$(".keep", dialog).onclick = () => dialog.close();
$(".save", dialog).onclick = $("#save").onclick = save;
$("#copy").onclick = copy;
addEventListener("click", allowSound, { capture: true });
for (const name of ["copy", "cut"]) addEventListener(name, () => note({ isCopied: true }));
// A tab that closes has no pageswap, and its page is not persisted.
addEventListener("pageswap", () => note({ leftAt: Date.now() }));
addEventListener("pagehide", ({ persisted }) => {
  if (persisted) note({ leftAt: Date.now() });
  visit.handsFree.keepUnfinished();
  visit.stop.abort();
});
addEventListener("pageshow", ({ persisted }) => persisted && begin(Conversation.restored(false)));
addEventListener("beforeunload", (event) => visit.turns.hasRecording && event.preventDefault());
window.speechSynthesis?.addEventListener?.("voiceschanged", announce);

// The transcript's end stays in view when a box, the status or a keyboard takes some of its room.
let height = 0;
new ResizeObserver(([{ target }]) => {
  target.scrollTop += Math.max(0, height - target.clientHeight);
  height = target.clientHeight;
}).observe($("#conversation"));

begin(restored);
$("#restart").disabled = false;
loadDirections(served);
