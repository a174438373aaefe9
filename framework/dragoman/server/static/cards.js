// Shows turns. A refused draft is never shown, since the listener reads the same screen.

import { $, element, make, scrollDown, unless } from "./dom.js";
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
  const tips = found.mismatches.map(({ kind, source: words }) => {
    if (kind === "negation" || kind === "question") return messages.text(`rephrase_${kind}`);
    return words ? messages.text(REPHRASE[kind] ?? "rephrase_words", { words }) : messages.text("rephrase");
  });
  if (tips.length) return [...new Set(tips)].join(" ");
  const names = directionNames(lang, into, messages);
  const limited = direction && direction.translation !== "any";
  return limited ? messages.text(`notice_${direction.translation}`, names) : messages.text("rephrase");
}

const routeOf = ({ route, approved }) =>
  ({ concept: approved ? "approved" : "unreviewed", mt: "machine", none: "untranslated" })[route];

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
  const lacking = back === null && found.route === "mt" ? messages.text("no_back") : "";
  $(".back", card).textContent = back ? messages.text("back", { text: back }) : lacking;
}

// Adds a turn to the transcript, or brings its card up to date.
// `voice` is "ready", "failed" if trying again may help, or "none".
export function showTurn(turn, speaker, listener, { voice, isLate, onPlay, onWithdraw }) {
  const old = document.getElementById(turn.id);
  if (turn.withdrawn) {
    const notice = spans([speaker.messages, listener.messages], "withdrawn");
    const card = element("li", { id: turn.id, className: "withdrawn" }, ...notice);
    return old ? old.replaceWith(card) : $("#turns").append(card);
  }
  const card = old ?? Object.assign(make("turn"), { id: turn.id });
  const { text } = turn.found;
  fill(card, turn, speaker);
  showRoute(card, turn.found, speaker.messages);
  if (!text) $(".translation", card).replaceChildren(listener.messages.span("untranslated_for_listener"));
  const isWaiting = turn.state === "not_taken" || (turn.state === "unsent" && isLate);
  $(".unsent", card).textContent = isWaiting ? speaker.messages.text(turn.state) : "";
  $(".unspoken", card).replaceChildren(...(text && voice !== "ready" ? [listener.messages.span("not_spoken")] : []));
  Object.assign($(".play", card), { hidden: !text || voice === "none", onclick: onPlay });
  $(".play", card).replaceChildren(listener.messages.span(voice === "failed" ? "retry" : "play"));
  Object.assign($(".withdraw", card), { onclick: onWithdraw, textContent: speaker.messages.text(text ? "withdraw" : "edit") });
  if (!old) $("#turns").append(card);
}

// Makes a suggestion's button, which marks the words that it adds and those that it lacks.
function choiceButton(choice, turn, messages) {
  const button = make("choice");
  const [said, offered] = compared(turn.text, choice.source);
  const marked = (pieces, tag) => pieces.map(({ text, differs }) => (differs ? element(tag, {}, text) : text));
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

// Asks the speaker about a turn. Gives a suggestion, or "accept", "reject", "edit" or "discard".
export async function ask(turn, speaker, signal) {
  const { messages } = speaker;
  const { suggestions } = turn.found;
  const card = make("question");
  fill(card, turn, speaker);
  label(card, [messages]);
  $("h2", card).textContent = messages.text(suggestions.length ? "which" : "is_right");
  $(suggestions.length ? ".accept" : ".reject", card).remove();
  if (suggestions.length) for (const part of [".translation", ".back"]) $(part, card).hidden = true;
  if (!turn.isCut) $(".warning", card).remove();
  const answered = new Promise((answer) => {
    for (const choice of suggestions) {
      $(".choices", card).append(Object.assign(choiceButton(choice, turn, messages), { onclick: () => answer(choice) }));
    }
    for (const button of $(".actions", card).children) button.onclick = () => answer(button.className);
    card.onkeydown = (event) => {
      if (event.key === "Escape") answer("discard");
      if (event.repeat && event.key !== "Tab") event.preventDefault(); // a held key confirms nothing
    };
  });
  $("#pending").append(card);
  // A suggestion may mean something else, so Enter never takes one unasked.
  ($(".best, .accept", card) ?? $(".reject", card)).focus({ preventScroll: true });
  scrollDown();
  if (card.offsetHeight > $("#conversation").clientHeight) card.scrollIntoView();
  return unless(signal, answered).finally(() => card.remove());
}
