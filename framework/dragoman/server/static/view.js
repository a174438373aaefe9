// What the page shows. Text only ever goes in as textContent.

const SHOWN_WEIGHTS = 8;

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

// Gives one of `choices`, or "accept", "reject", "edit" or "discard".
export function ask(speaker, said, found, choices) {
  const choosing = choices.length > 0;
  const shown = choosing ? [] : [found.text, found.problem];
  const element = card("question", speaker, said, ...shown);
  $("h2", element).textContent = choosing ? "Which do you mean?" : "Is that what you said?";
  $(choosing ? ".accept" : ".reject", element).remove();
  return new Promise((resolve) => {
    const answer = (value) => () => {
      element.remove();
      resolve(value);
    };
    for (const choice of choices) {
      const button = make("choice", { wording: choice.source, route: approval(choice) });
      button.classList.toggle("best", choice.concept === found.concept);
      $(".route", button).classList.toggle("approved", choice.approved);
      button.onclick = answer(choice);
      $(".choices", element).append(button);
    }
    for (const button of $(".actions", element).children) button.onclick = answer(button.className);
    element.onkeydown = (event) => {
      if (event.key === "Escape") answer("discard")();
      if (event.repeat && event.key !== "Tab") event.preventDefault(); // a held key confirms nothing
    };
    $("#pending").append(element);
    // An alternative may mean something else, so Enter never takes one unasked.
    ($(".best, .accept", element) ?? $(".reject", element)).focus();
    scrollDown();
  });
}

// Rows stay in the document and are ranked by CSS order, so that their bars are seen to move.
export function showWeights(subdomains) {
  const list = $("#weights");
  if (list.children.length !== subdomains.length) {
    const rows = subdomains.map((s) => make("weight", { terms: s.terms.slice(0, 4).join(", ") }));
    list.replaceChildren(...rows);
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
