"use strict";

// A long list shows its first items, and a button for the rest.
for (const list of document.querySelectorAll("[data-shown]")) {
  const rest = [...list.children].slice(list.dataset.shown);
  if (!rest.length) continue;
  for (const item of rest) item.classList.add("later-item");
  const holder = list.closest("[data-folding]");
  const button = Object.assign(document.createElement("button"), { className: "unfold" });
  button.textContent = `Show all ${list.children.length.toLocaleString("en")}`;
  button.onclick = () => holder.classList.remove("folded");
  holder.classList.add("folded");
  holder.append(button);
}

// Tightens each table that would scroll sideways, and if that is not enough, stacks its rows.
const fit = (holder) => {
  const table = holder.querySelector("table");
  for (const layout of ["", "tight", "stacked"]) {
    table.className = layout;
    if (table.offsetWidth <= holder.clientWidth + 1) break;
  }
};
const fitting = new ResizeObserver((entries) => requestAnimationFrame(() => entries.forEach(({ target }) => fit(target))));
for (const holder of document.querySelectorAll(".scroll")) {
  fit(holder);
  fitting.observe(holder);
}

// Paper cannot be unfolded. A corpus's every wording would fill a book, so those stay as they are.
addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll("details:not([open], .wordings)")) {
    folded.open = true;
    addEventListener("afterprint", () => (folded.open = false), { once: true });
  }
});
