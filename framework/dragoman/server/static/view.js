// What the page shows. Text only ever goes in as textContent.

const SHOWN_WEIGHTS = 8;
const DIFFERENCES = { wording: "Other words", roles: "Differs in order or form", opposite: "Opposites" };

export const $ = (selector, within = document) => within.querySelector(selector);

// A copy of a template, with the text of each named class filled in.
export function make(template, texts = {}) {
  const element = $(`template#${template}`).content.firstElementChild.cloneNode(true);
  for (const [name, text] of Object.entries(texts)) $(`.${name}`, element).textContent = text ?? "";
  return element;
}

export function languageName(code) {
  try {
    return new Intl.DisplayNames(["en"], { type: "language" }).of(code);
  } catch {
    return code;
  }
}

export function say(message, kind = "") {
  $("#status").textContent = message;
  $("#status").className = kind;
}

export function scrollDown() {
  $("#conversation").scrollTop = $("#conversation").scrollHeight;
}

const approval = (found) => (found.approved ? "approved" : "not reviewed");

function card(template, speaker, said, translation, problem) {
  const name = `${speaker.name} · ${languageName(speaker.lang)}`;
  const element = make(template, { name, said, translation, problem });
  element.dataset.side = speaker.side;
  element.classList.toggle("untranslated", Boolean(problem));
  $(".said", element).lang = speaker.lang;
  $(".translation", element).lang = speaker.into;
  return element;
}

export function showTurn(speaker, said, found) {
  const element = card("turn", speaker, said, found.text, found.problem);
  const routes = {
    concept: `Phrasebook, ${approval(found)}`,
    mt: "Machine translation",
    none: "Not translated",
  };
  $(".route", element).textContent = routes[found.route];
  $(".route", element).classList.toggle("approved", found.approved);
  $("#turns").append(element);
  scrollDown();
  return element;
}

function difference({ kind, words }) {
  const element = document.createElement("span");
  element.textContent = `${DIFFERENCES[kind] ?? `Differs in ${kind}`}: ${words.join(", ")}`;
  element.classList.toggle("serious", kind !== "wording");
  return element;
}

// Gives one of the suggestions, or "accept", "reject", "edit" or "discard".
export function ask(speaker, said, found) {
  const choosing = found.suggestions.length > 0;
  const element = card("question", speaker, said, choosing ? "" : found.text, found.problem);
  $("h2", element).textContent = choosing ? "Do you mean one of these?" : "Is that what you said?";
  $(choosing ? ".accept" : ".reject", element).remove();
  return new Promise((resolve) => {
    const answer = (value) => () => {
      element.remove();
      resolve(value);
    };
    for (const choice of found.suggestions) {
      const button = make("choice", { wording: choice.source, route: approval(choice) });
      button.classList.toggle("best", choice.concept === found.concept);
      $(".route", button).classList.toggle("approved", choice.approved);
      $(".differences", button).append(...choice.differences.map(difference));
      button.onclick = answer(choice);
      $(".choices", element).append(button);
    }
    for (const button of $(".actions", element).children) button.onclick = answer(button.className);
    element.onkeydown = (event) => {
      if (event.key === "Escape") answer("discard")();
      if (event.repeat && event.key !== "Tab") event.preventDefault(); // a held key confirms nothing
    };
    $("#pending").append(element);
    // A suggestion may mean something else, so Enter never takes one unasked.
    ($(".best, .accept", element) ?? $(".reject", element)).focus();
    scrollDown();
  });
}

// Rows stay in the document and are ranked by CSS order, so that their bars are seen to move.
export function showWeights(subdomains) {
  const list = $("#weights");
  if (list.children.length !== subdomains.length) {
    const name = (s) => s.terms.slice(0, 4).join(", ") || `Sub-domain ${s.cluster}`;
    list.replaceChildren(...subdomains.map((s) => make("weight", { terms: name(s) })));
  }
  [...subdomains].sort((a, b) => b.weight - a.weight).forEach(({ cluster, weight }, rank) => {
    const row = list.children[cluster];
    row.style.order = row.dataset.rank = rank;
    row.hidden = rank >= SHOWN_WEIGHTS;
    $(".share", row).textContent = `${Math.round(100 * weight)}%`;
    $("i", row).style.width = `${100 * weight}%`;
  });
  $("#subdomains").hidden = false;
}
