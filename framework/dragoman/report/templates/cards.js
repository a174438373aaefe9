// Searches the clusters' cards, and shows the one that a link names.
for (const clusters of document.querySelectorAll(".clusters")) {
  const input = clusters.querySelector("input");
  const cards = [...clusters.querySelector(".cards").children];
  const plain = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replaceAll("’", "'").toLowerCase();
  const texts = (card, selector) => [...card.querySelectorAll(selector)].map((line) => [line, plain(line.textContent)]);
  let index; // made at the first search, since a large corpus takes a moment

  const search = () => {
    index ??= cards.map((card) => ({ card, own: texts(card, ".wording, .canonical, .terms, blockquote"), wordings: texts(card, ".wordings li") }));
    const query = plain(input.value).trim();
    const words = query.split(/\s+/);
    const fits = ([, text]) => words.every((word) => text.includes(word));
    for (const { card, own, wordings } of index) {
      const isNamed = card.id === `cluster-${query}`;
      const [isOwn, found] = [isNamed || own.some(fits), wordings.filter(fits)];
      card.hidden = !isOwn && !found.length;
      card.style.order = query && isOwn ? -1 - isNamed : "";
      // A card that is found only by some wordings shows which.
      for (const wording of wordings) wording[0].hidden = !isOwn && !fits(wording);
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
