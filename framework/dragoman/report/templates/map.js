// Users' text reaches the page only through textContent.
for (const map of document.querySelectorAll(".map")) {
  const REACH = 30; // pixels, since a finger cannot hit a dot
  const plane = map.querySelector(".plane");
  const dots = [...plane.querySelectorAll("circle")];
  const groups = [...plane.querySelectorAll("g")];
  const labels = [...plane.querySelectorAll(".label")];
  const link = map.querySelector(".more a");
  let chosen = dots[0];

  const release = () => {
    for (const each of plane.querySelectorAll(".chosen, .current")) each.classList.remove("chosen", "current");
    map.classList.remove("pinned");
  };

  const choose = (dot, isPinned = map.matches(".pinned")) => {
    release();
    (chosen = dot).classList.add("chosen");
    map.classList.toggle("pinned", isPinned);
    const { cluster } = dot.parentNode.dataset;
    const label = labels.find((each) => each.dataset.cluster === cluster);
    label?.classList.add("current");
    const id = document.createElement("bdi");
    id.textContent = dot.dataset.id;
    const name = label ? label.cloneNode(true).childNodes : ["set aside"];
    map.querySelector(".where").replaceChildren(...name, " · item ", id);
    map.querySelector(".said").textContent = dot.dataset.text;
    map.querySelector(".more").hidden = false;
    const card = document.getElementById(`cluster-${cluster}`);
    Object.assign(link, { hidden: !card, href: `#cluster-${cluster}`, textContent: `Open the card of ${cluster}` });
  };

  const nearest = (among, x, y, reach = Infinity) => {
    const gaps = among.map(({ cx, cy }) => Math.hypot(cx.baseVal.value - x, cy.baseVal.value - y));
    const least = Math.min(...gaps);
    return least > reach ? null : among[gaps.indexOf(least)];
  };

  // A label stands for its own cluster, whichever dots lie under it.
  const pointedAt = ({ target, clientX, clientY }) => {
    const { left, top, width, height } = plane.getBoundingClientRect();
    const label = target.closest(".label")?.dataset;
    if (!label) return nearest(dots, clientX - left, clientY - top, REACH);
    const own = groups.find((group) => group.dataset.cluster === label.cluster).children;
    return nearest([...own], (label.x * width) / 100, (label.y * height) / 100);
  };

  plane.addEventListener("pointermove", (event) => {
    if (map.matches(".pinned")) return;
    const dot = pointedAt(event);
    if (!dot) release();
    else if (!dot.matches(".chosen")) choose(dot);
  });
  plane.addEventListener("click", (event) => {
    const dot = pointedAt(event);
    if (dot) choose(dot, true);
    else release();
  });
  plane.addEventListener("pointerleave", () => map.matches(".pinned") || release());
  plane.addEventListener("focus", () => plane.matches(":focus-visible") && choose(chosen));
  map.querySelector(".unpin").addEventListener("click", release);
  plane.addEventListener("keydown", (event) => {
    const next = (list, item, by) => list.at((list.indexOf(item) + by) % list.length);
    const along = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const across = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (along) choose(next(dots, chosen, along));
    if (across) choose(next(groups, chosen.parentNode, across).firstElementChild);
    if (event.key === "Escape") release();
    if (along || across) event.preventDefault();
  });
}
