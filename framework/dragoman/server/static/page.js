// A turn, from a speaker's words to the transcript. Nothing is spoken or observed unconfirmed.
// A refused draft is never shown, since the listener reads the same screen.

import { Session, request } from "./session.js";
import { hush, onHold, play, record } from "./sound.js";
import { $, ask, languageName, make, say, scrollDown, showTurn, showWeights } from "./view.js";

let about, session;
let busy = false;

// One turn at a time. An error is shown, and the conversation goes on.
async function exclusively(work) {
  if (busy) return;
  busy = $("#restart").disabled = true;
  const focused = document.activeElement;
  let next;
  try {
    say("");
    next = await work();
  } catch (error) {
    say(error.message, "error");
  }
  busy = $("#restart").disabled = $("#speakers").disabled = false;
  (next ?? focused).focus();
}

async function waitFor(message, promise) {
  $("#speakers").disabled = true;
  say(message, "working");
  const result = await promise;
  if ($("#status").className === "working") say("");
  return result;
}

const who = (speaker) => ({ speaker: speaker.name, lang: speaker.lang });

function translate(speaker, text, concepts) {
  const asked = { text, concepts, ...who(speaker) };
  return waitFor("Translating…", session.call("POST", "translate", asked));
}

async function typed(speaker) {
  const text = speaker.input.value.trim();
  if (!text) return;
  const next = await settle(speaker, text, await translate(speaker, text, true));
  if (!next) speaker.input.value = ""; // only now, so that an error loses no typing
  return next;
}

async function spoken(speaker, released) {
  hush();
  const audio = await record(released, about.limits.audio_seconds, () => {
    speaker.talk.classList.add("listening");
    say("Listening… Let go when you have finished.");
  }).finally(() => speaker.talk.classList.remove("listening"));
  if (!audio) return say("Keep the button held while you talk.");
  const path = `interpret?${new URLSearchParams(who(speaker))}`;
  const heard = await waitFor("Recognising…", session.call("POST", path, audio));
  if (!heard.transcript) return say(heard.problem, "error");
  return settle(speaker, heard.transcript, heard.translation, heard);
}

// Asks the speaker where there is doubt. Gives their text box if they want to edit.
async function settle(speaker, said, found, heard = null) {
  const answer = heard || found.suggestions.length ? await ask(speaker, said, found) : "accept";
  if (answer === "discard") return say("Discarded. It is no part of the conversation.");
  if (answer === "edit") {
    speaker.input.value = said;
    return speaker.input;
  }
  if (answer === "accept") return commit(speaker, said, found, heard);
  if (answer === "reject") {
    const byMachine = found.route === "concept" ? await translate(speaker, said, false) : found;
    return settle(speaker, said, { ...byMachine, suggestions: [] }, heard);
  }
  // Whoever picks another concept means its wording, and not what was typed or heard.
  const meant = answer.concept === found.concept ? said : answer.source;
  return commit(speaker, meant, { ...answer, route: "concept" }, heard);
}

async function commit(speaker, said, found, heard) {
  const turn = { text: said, translation: found.text, ...who(speaker) };
  await waitFor("", session.observe(turn, about.limits.characters));
  const element = showTurn(speaker, said, found);
  const ready = heard?.translation.text === found.text ? heard : null;
  // The next turn waits for neither.
  const report = (error) => say(error.message, "error");
  refreshWeights().catch(report);
  if (found.text) speak(element, found.text, speaker.into, ready).catch(report);
}

async function speak(element, text, lang, ready) {
  const { speech, problem } = ready ?? (await session.call("POST", "speak", { text, lang }));
  if (speech) {
    $(".play", element).hidden = false;
    $(".play", element).onclick = () => play(speech);
    if (element.isConnected && !$(".listening")) play(speech);
  } else if (problem) {
    $(".problem", element).replaceWith(make("unspoken", { reason: problem }));
  }
  scrollDown();
}

async function refreshWeights() {
  if (about.dialog_lms) showWeights(await session.call("GET", "weights"));
}

function addSpeaker(side) {
  const languages = Object.keys(about.languages);
  const lang = languages[side] ?? languages[0];
  const form = make("speaker", { language: languageName(lang) });
  const roles = $("select", form);
  const unnamed = `Speaker ${side + 1}`;
  roles.append(...[...about.roles, unnamed].map((name) => new Option(name)));
  roles.value = about.roles[side] ?? unnamed;
  const speaker = {
    side,
    lang,
    into: about.languages[lang],
    input: $("input", form),
    talk: $(".talk", form),
    get name() {
      return roles.value;
    },
  };
  form.dataset.side = side;
  Object.assign(speaker.input, { lang, maxLength: about.limits.characters });
  speaker.input.ariaLabel = `Type in ${languageName(lang)}`;
  speaker.talk.ariaLabel = `Hold to talk in ${languageName(lang)}`;
  form.onsubmit = (event) => {
    event.preventDefault();
    exclusively(() => typed(speaker));
  };
  onHold(speaker.talk, `${side + 1}`, (released) => exclusively(() => spoken(speaker, released)));
  $("#speakers").append(form);
}

async function start() {
  if (!about) {
    about = await request("GET", "model");
    [0, 1].forEach(addSpeaker);
  }
  $("#speakers").disabled = true;
  hush();
  await session?.close();
  session = new Session(() => say("The session had expired. It was restored from this page."));
  $("#turns").replaceChildren();
  await refreshWeights();
}

$("#restart").onclick = () => exclusively(start);
addEventListener("pagehide", () => session?.close());
exclusively(start);
