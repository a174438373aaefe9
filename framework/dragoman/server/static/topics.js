// The bars of the sub-domains' weights.

import { $, make } from "./dom.js";

const SHOWN = 8;

// Rows stay in the document and are ranked by CSS order, so that their bars are seen to move.
export function showTopics(subdomains, messages) {
  const list = $("#weights");
  if (list.children.length !== subdomains.length) list.replaceChildren(...subdomains.map(() => make("weight")));
  [...subdomains].sort((a, b) => b.weight - a.weight).forEach(({ cluster, weight, terms }, rank) => {
    const row = list.children[cluster];
    row.style.order = row.dataset.rank = rank;
    row.hidden = rank >= SHOWN;
    $(".terms", row).textContent = terms.slice(0, 4).join(", ") || messages.text("topic", { number: cluster + 1 });
    $(".share", row).textContent = `${Math.round(100 * weight)}%`;
    $("i", row).style.width = `${100 * weight}%`;
  });
  $("#subdomains").hidden = !subdomains.length;
}
