for (const replay of document.querySelectorAll(".replay")) {
  const TURN_MS = 1100;
  const slider = replay.querySelector("input");
  const play = replay.querySelector(".play");
  const list = replay.querySelector(".turns");
  const turns = [...list.children];
  let timer = null;

  const show = (step) => {
    slider.value = step; // which keeps it in range
    const heard = slider.valueAsNumber;
    replay.querySelector("output").value = `${heard} of ${turns.length} heard`;
    turns.forEach((turn, i) => {
      turn.classList.toggle("later", i >= heard);
      turn.ariaCurrent = i === heard - 1 ? "step" : null;
    });
    const latest = turns[heard - 1];
    list.scrollTop = latest ? latest.offsetTop + (latest.offsetHeight - list.clientHeight) / 2 : 0;
    for (const track of replay.querySelectorAll(".tracks li")) {
      const weight = Number(track.dataset.weights.split(" ")[heard]);
      track.querySelector(".bar").style.setProperty("--share", weight);
      track.querySelector("data").textContent = `${(100 * weight).toFixed(1)}%`;
    }
    replay.querySelector(".stream rect")?.setAttribute("x", heard);
  };

  const pause = () => {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  };
  const go = (step) => {
    pause();
    show(step);
  };
  const advance = () => {
    show(slider.valueAsNumber + 1);
    if (slider.valueAsNumber === turns.length) pause();
  };

  play.addEventListener("click", () => {
    if (timer) return pause();
    if (slider.valueAsNumber === turns.length) show(0);
    play.textContent = "Pause";
    timer = setInterval(advance, TURN_MS);
    advance();
  });
  replay.querySelector(".back").addEventListener("click", () => go(slider.valueAsNumber - 1));
  replay.querySelector(".forward").addEventListener("click", () => go(slider.valueAsNumber + 1));
  slider.addEventListener("input", () => go(slider.valueAsNumber));
  turns.forEach((turn, i) => turn.addEventListener("click", () => go(i + 1)));
  show(0);
}
