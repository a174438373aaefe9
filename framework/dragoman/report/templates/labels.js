// Each label of a map goes where it hides the fewest dots, near its own and clear of earlier labels.
for (const plane of document.querySelectorAll(".plane")) {
  const GAPS = [7, 18, 32, 50]; // pixels from the label's edge to its dot
  const DIRECTIONS = [[0, -1], [0, 1], [1, 0], [-1, 0], [0.7, -0.7], [-0.7, -0.7], [0.7, 0.7], [-0.7, 0.7]];
  const MOST_COVER = 0.22; // of the map's area; the labels of smaller clusters are then left out

  new ResizeObserver(() => {
    const { clientWidth: width, clientHeight: height } = plane;
    const dots = [...plane.querySelectorAll("circle")].map((c) => [c.cx.baseVal.value, c.cy.baseVal.value]);
    const labels = [...plane.querySelectorAll(".label")].map((label) => ({
      label,
      x: (label.dataset.x * width) / 100,
      y: (label.dataset.y * height) / 100,
      w: label.offsetWidth / 2 + 2,
      h: label.offsetHeight / 2 + 2,
    }));
    const taken = [];
    let leaders = "";
    let room = MOST_COVER * width * height;
    for (const { label, x, y, w, h } of labels) {
      const hits = (at, [cx, cy, cw = 2, ch = 2]) => Math.abs(at.x - cx) < w + cw && Math.abs(at.y - cy) < h + ch;
      const [best] = (room > 0 ? GAPS : [])
        .flatMap((gap) => DIRECTIONS.map(([u, v]) => ({ gap, x: x + u * (gap + w), y: y + v * (gap + h) })))
        .filter((at) => at.x >= w && at.x <= width - w && at.y >= h && at.y <= height - h)
        .filter((at) => !taken.some((box) => hits(at, box)))
        .map((at) => ({ ...at, cost: at.gap / 12 + dots.filter((dot) => hits(at, dot)).length }))
        .sort((a, b) => a.cost - b.cost);
      label.classList.toggle("crowded", !best);
      if (!best) continue;
      taken.push([best.x, best.y, w, h]);
      room -= 4 * w * h;
      // In shares of the map, which still hold when it is printed at another size.
      label.style.inset = `${(100 * best.y) / height}% auto auto ${(100 * best.x) / width}%`;
      leaders += `M${x / width} ${y / height}L${best.x / width} ${best.y / height}`;
    }
    plane.querySelector(".leaders path").setAttribute("d", leaders);
  }).observe(plane);
}
