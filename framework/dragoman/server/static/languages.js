// Lets the visitor choose among a server's models, by their language's own name.

import { $, element } from "./dom.js";

// Gives the query that names a model. There is none on a server of one.
export const modelQuery = (id) => (id ? `?${new URLSearchParams({ model: id })}` : "");

// The visitor's language is enough, unless the desk's differs from model to model.
function nameOf({ id, pair, names }, models) {
  const hasOneDesk = models.every((model) => model.pair[0] === pair[0]);
  const tags = hasOneDesk ? pair.slice(-1) : pair;
  const parts = tags.flatMap((lang) => [" – ", element("bdi", { lang }, names[lang])]).slice(1);
  const isAmbiguous = models.some((model) => model.id !== id && model.pair.join() === pair.join());
  return isAmbiguous || !parts.length ? [...parts, ` (${id})`] : parts;
}

export function showLanguages(models, chosen, onChoose) {
  const hadFocus = $("#languages").contains(document.activeElement);
  $("#languages").hidden = models.length < 2;
  $("#languages").replaceChildren(...models.map((model) => {
    const button = element("button", { type: "button", onclick: () => model.id === chosen || onChoose(model.id) }, ...nameOf(model, models));
    button.setAttribute("aria-pressed", model.id === chosen);
    return button;
  }));
  if (hadFocus) $('#languages [aria-pressed="true"]').focus();
}
