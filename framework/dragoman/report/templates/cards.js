// Searches the clusters' cards, and shows the one that a link names.
for (const clusters of document.querySelectorAll(".clusters")) {
  const input = clusters.querySelector("input");
  const cards = [...clusters.querySelector(".cards").children];
  // Case, accents and punctuation are ignored. Punctuation parts words, but for an apostrophe.
  const plain = (text) => text.toUpperCase().normalize("NFKD").replace(/[\p{Mn}\p{Cf}'’ʼ]/gu, "").replace(/[\p{P}\s]+/gu, " ").trim();
  const texts = (card, selector) => [...card.querySelectorAll(selector)].map((line) => ({ line, text: plain(line.textContent) }));
  let index; // made at the first search, since a large corpus takes a moment

  const search = () => {
    index ??= cards.map((card) => ({ card, own: texts(card, ".wording, .canonical, .terms, blockquote"), wordings: texts(card, ".wordings li") }));
    const query = plain(input.value);
    const words = query.split(" ");
    const hasAll = ({ text }) => words.every((word) => text.includes(word));
    const hasAny = ({ text }) => words.some((word) => text.includes(word));
    for (const { card, own, wordings } of index) {
      const lines = [...own, ...wordings];
      const isNamed = card.id === `cluster-${query}`;
      const [isOwn, isInOneLine] = [isNamed || own.some(hasAll), lines.some(hasAll)];
      card.hidden = !isOwn && !words.every((word) => lines.some(({ text }) => text.includes(word)));
      // The closer the words are to each other, the earlier the card.
      const hasPhrase = lines.some(({ text }) => ` ${text} `.includes(` ${query} `));
      card.style.order = query ? -(8 * isNamed + 4 * hasPhrase + 2 * isOwn + isInOneLine) : "";
      // A card that is found only by some wordings shows which.
      for (const wording of wordings) wording.line.hidden = !isOwn && !(isInOneLine ? hasAll : hasAny)(wording);
      card.querySelector(".wordings")?.toggleAttribute("open", !isOwn);
    }
    const count = cards.filter((card) => !card.hidden).length;
    clusters.querySelector("output").value = query ? `${count} of ${cards.length} found` : "";
    clusters.classList.toggle("searched", Boolean(query));
  };

  const reveal = (hash) => {
    const card = cards.find(({ id }) => `#${id}` === hash);
    if (!card) return;
    if (card.hidden) {
      input.value = "";
      search();
    }
    card.classList.remove("later-item");
    card.scrollIntoView();
    card.focus({ preventScroll: true });
  };

  input.addEventListener("input", search);
  addEventListener("hashchange", () => reveal(location.hash));
  // A link to the card that is named already changes no address.
  addEventListener("click", ({ target }) => target.closest("a")?.hash === location.hash && reveal(location.hash));
  addEventListener("load", () => reveal(location.hash));
}
