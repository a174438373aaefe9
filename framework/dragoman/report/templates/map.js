// Users' text reaches the page only through textContent.
for (const map of document.querySelectorAll(".map")) {
  const plane = map.querySelector(".plane");
  const dots = [...plane.querySelectorAll("circle")];
  const groups = [...plane.querySelectorAll("g")];
  const labels = [...plane.querySelectorAll(".label")];
  let chosen = dots[0];

  const choose = (dot) => {
    chosen.classList.remove("chosen");
    (chosen = dot).classList.add("chosen");
    const label = labels.find((each) => each.dataset.cluster === dot.parentNode.dataset.cluster);
    const id = document.createElement("bdi");
    id.textContent = dot.dataset.id;
    const cluster = label ? label.cloneNode(true).childNodes : ["set aside"];
    map.querySelector(".where").replaceChildren(...cluster, " · item ", id);
    map.querySelector(".said").textContent = dot.dataset.text;
  };

  // The nearest dot answers, since a finger cannot hit one.
  const point = ({ clientX, clientY }) => {
    const { left, top } = plane.getBoundingClientRect();
    const gaps = dots.map(({ cx, cy }) =>
      Math.hypot(left + cx.baseVal.value - clientX, top + cy.baseVal.value - clientY));
    const least = Math.min(...gaps);
    const nearest = dots[gaps.indexOf(least)];
    if (least > 30) chosen.classList.remove("chosen");
    else if (!nearest.matches(".chosen")) choose(nearest);
  };
  plane.addEventListener("pointermove", point);
  plane.addEventListener("click", point);
  plane.addEventListener("focus", () => plane.matches(":focus-visible") && choose(chosen));
  for (const leave of ["pointerleave", "blur"]) {
    plane.addEventListener(leave, () => chosen.classList.remove("chosen"));
  }
  plane.addEventListener("keydown", (event) => {
    const next = (list, item, by) => list.at((list.indexOf(item) + by) % list.length);
    const along = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const across = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (along) choose(next(dots, chosen, along));
    if (across) choose(next(groups, chosen.parentNode, across).firstElementChild);
    if (along || across) event.preventDefault();
  });
}
