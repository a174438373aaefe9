// Shows turns. A refused draft is never shown, since the listener reads the same screen.

import { $, element, ignoreTaps, make, scrollDown, unless } from "./dom.js";
import { directionNames, label, languageName, spans } from "./messages.js";
import { compared } from "./text.js";

// The message for a kind of mismatch that concerns some words. Others have "rephrase_words".
const REPHRASE = {
  number: "rephrase_number",
  unit: "rephrase_number",
  currency: "rephrase_number",
  comparison: "rephrase_number",
  name: "rephrase_name",
};

// Lists what a speaker can change so that a refused turn is translated.
function advice({ found, lang, into }, { messages, direction }) {
  const names = directionNames(lang, into, messages);
  if (found.other_language) return messages.text("other_language", names);
  const tips = found.mismatches.map(({ kind, source: words }) => {
    if (kind === "negation" || kind === "question") return messages.text(`rephrase_${kind}`);
    return words ? messages.text(REPHRASE[kind] ?? "rephrase_words", { words }) : messages.text("rephrase");
  });
  if (tips.length) return [...new Set(tips)].join(" ");
  const limited = direction && direction.translation !== "any";
  return limited ? messages.text(`notice_${direction.translation}`, names) : messages.text("rephrase");
}

function routeOf({ route, approved, isReleased, other_language }) {
  if (route === "concept") return approved ? "approved" : "unreviewed";
  if (route === "none") return "untranslated";
  if (other_language) return "as_written";
  return isReleased ? "released" : "machine";
}

function showRoute(card, found, messages) {
  $(".route", card).textContent = messages.text(routeOf(found));
  $(".route", card).classList.toggle("approved", found.approved);
}

// Fills in what a question and a finished turn both show.
function fill(card, turn, speaker) {
  const { messages } = speaker;
  const { text } = turn.found;
  card.dataset.side = turn.side;
  card.lang = messages.lang;
  card.classList.toggle("untranslated", !text);
  $(".name", card).textContent = `${turn.speaker} · ${languageName(turn.lang)}`;
  Object.assign($(".said", card), { textContent: turn.text, lang: turn.lang });
  Object.assign($(".translation", card), { textContent: text ?? "", lang: turn.into });
  $(".problem", card).textContent = text ? "" : advice(turn, speaker);
  showBack(card, turn, messages);
}

export function showBack(card, { found, back }, messages) {
  const lacking = back === null && (found.route === "mt" || found.draft) ? messages.text("no_back") : "";
  $(".back", card).textContent = back ? messages.text("back", { text: back }) : lacking;
}

// Names the message that says how the server is behind with a turn, if it is.
function delayOf({ state, withdrawn }, isLate) {
  if (withdrawn) return isLate && "withdrawing";
  return (state === "not_taken" || (state === "unsent" && isLate)) && state;
}

// Adds a turn or a notice to the transcript, or brings its card up to date.
// `voice` is "ready", "failed" if trying again may help, or "none".
export function showTurn(turn, speaker, listener, { voice, isLate, onPlay, onWithdraw }) {
  const old = document.getElementById(turn.id);
  if (!turn.found) {
    const mark = element("li", { id: turn.id, className: "withdrawn" }, ...spans([speaker.messages, listener.messages], "withdrawn"));
    return old ? old.replaceWith(mark) : $("#turns").append(mark);
  }
  const card = old ?? Object.assign(make(turn.isNotice ? "notice" : "turn"), { id: turn.id });
  const { text } = turn.found;
  if (turn.isNotice) {
    Object.assign($(".told", card), { textContent: text, lang: turn.into });
    Object.assign($(".own", card), { textContent: turn.text, lang: turn.lang });
  } else {
    fill(card, turn, speaker);
    showRoute(card, turn.found, speaker.messages);
    card.classList.toggle("struck", Boolean(turn.withdrawn));
    if (!text) $(".translation", card).replaceChildren(listener.messages.span("untranslated_for_listener"));
    const delay = delayOf(turn, isLate);
    $(".unsent", card).textContent = delay ? speaker.messages.text(delay) : "";
    Object.assign($(".withdraw", card), { onclick: onWithdraw, textContent: speaker.messages.text(text ? "withdraw" : "edit") });
  }
  $(".unspoken", card).replaceChildren(...(text && voice !== "ready" ? [listener.messages.span("not_spoken")] : []));
  Object.assign($(".play", card), { hidden: !text || voice === "none", onclick: onPlay });
  $(".play", card).replaceChildren(listener.messages.span(voice === "failed" ? "retry" : "play"));
  if (!old) $("#turns").append(card);
}

// Makes a card of a speaker's own words, which are not yet a turn. `note` names a message.
export function caption({ side, lang, roles, messages }, text, note) {
  const card = make("caption");
  card.dataset.side = side;
  card.lang = messages.lang;
  $(".name", card).textContent = `${roles.value} · ${languageName(lang)}`;
  Object.assign($(".said", card), { textContent: text, lang });
  $(".route", card).textContent = note ? messages.text(note) : "";
  return card;
}

const marked = (pieces, tag) => pieces.map(({ text, differs }) => (differs ? element(tag, {}, text) : text));

// Makes the button of a transcript, which marks the words in which it differs from another.
function heardButton(text, other) {
  const button = make("choice");
  $(".wording", button).append(...marked(compared(other, text)[1], "ins"));
  return button;
}

// Makes a suggestion's button, which marks the words that it adds and those that it lacks.
function choiceButton(choice, turn, messages) {
  const button = make("choice");
  const [said, offered] = compared(turn.text, choice.source);
  $(".wording", button).append(...marked(offered, "ins"));
  if (said.some((piece) => piece.differs)) {
    $(".yours", button).append(messages.text("you_said"), " ", ...marked(said, "del"));
  }
  const warnings = choice.differences
    .filter(({ kind }) => kind !== "wording")
    .map(({ kind, words }) =>
      messages.text(messages.has(`differs_${kind}`) ? `differs_${kind}` : "differs_other", { words: words.join(", ") }));
  $(".differences", button).append(...[...new Set(warnings)].map((text) => element("span", { className: "serious" }, text)));
  showRoute(button, { ...choice, route: "concept" }, messages);
  button.classList.toggle("best", choice.concept === turn.found.concept);
  return button;
}

// Lets the speaker pass a translation on, now that its back-translation has come or cannot be made.
export function allowAnswer(card, turn, messages) {
  showBack(card, turn, messages);
  const button = $(".accept:disabled, .release", card);
  if (!button || (button.matches(".release") && !turn.back)) return;
  button.disabled = false;
  if (button.matches(".accept") && document.activeElement === card && !turn.isHandsFree) button.focus({ preventScroll: true });
  scrollDown();
}

// Asks the speaker about a turn, by the message `question`. Gives a rival transcript as {heard}, a
// suggestion, "as_heard" for their own words in place of one, or "accept", "release", "reject", "edit" or "discard".
export async function ask(turn, speaker, question, signal) {
  const { messages } = speaker;
  const card = make("question");
  fill(card, turn, speaker);
  label(card, [messages]);
  $("#asked", card).textContent = messages.text(question);
  if (!(question === "which" && turn.isSpoken)) $(".as-heard", card).remove();
  const offered = { which: "reject", is_right: "accept", is_meant: "accept", is_other_language: "accept", is_doubted: "release" }[question];
  for (const name of ["accept", "release", "reject"]) if (name !== offered) $(`.actions .${name}`, card).remove();
  // The listener reads the same screen, and must not see what may yet be taken back.
  $(".translation", card).hidden = question !== "is_right";
  $(".back", card).hidden = question.startsWith("which");
  if (question === "which_heard") for (const part of [".said", ".problem"]) $(part, card).hidden = true;
  if (question === "is_meant" || question === "is_doubted") {
    card.classList.add("unconfirmed");
    $(".back", card).textContent = messages.text("translating_back");
    $(`.${offered}`, card).disabled = true;
  }
  if (!turn.isCut) $(".warning", card).remove();
  const answered = new Promise((answer) => {
    const add = (button, value) => $(".choices", card).append(Object.assign(button, { onclick: () => answer(value) }));
    if (question === "which") for (const choice of turn.found.suggestions) add(choiceButton(choice, turn, messages), choice);
    if (question === "which_heard") {
      for (const heard of [turn.text, ...turn.rivals]) add(heardButton(heard, heard === turn.text ? turn.rivals[0] : turn.text), { heard });
    }
    for (const button of card.querySelectorAll("button[value]")) button.onclick = () => answer(button.value);
    card.onkeydown = (event) => {
      if (event.key === "Escape") answer("discard");
      if (event.repeat && event.key !== "Tab") event.preventDefault(); // a held key confirms nothing
    };
  });
  $("#pending").append(card);
  document.body.classList.add("asking");
  ignoreTaps();
  // A suggestion may mean something else, so Enter never takes one unasked, nor a doubted draft.
  card.tabIndex = -1;
  // A hands-free turn's question may come while someone types, whose keys must not answer it.
  const usual = $(".best", card) ?? $(".accept:enabled", card) ?? $(".reject", card) ?? card;
  (turn.isHandsFree ? card : usual).focus({ preventScroll: true });
  scrollDown();
  if (card.getBoundingClientRect().top < $("#conversation").getBoundingClientRect().top) card.scrollIntoView();
  return unless(signal, answered).finally(() => {
    card.remove();
    document.body.classList.remove("asking");
    ignoreTaps();
  });
}
