/**
 * What a page with a playback needs. Each plays once, when it comes into view, unless motion is
 * unwanted. One that is drawn after the page has loaded must send a bubbling event "playback".
 */
export const PLAYBACK = {
  style: `
.playback { position: relative; }
.playback > button { position: absolute; top: 0.6em; z-index: 1; width: 4.5em; height: 2em; font: inherit; cursor: pointer; }
.playback .frames { display: flex; flex-direction: column; }
.playback .slider { order: -2; }
.playback > button:not([hidden]) + .frames .slider { margin-left: 5.2em; }
.tallies { order: -1; margin-bottom: 0.4em; font-variant-numeric: tabular-nums; }
.tally { --tone: var(--accent); padding: 0.3em 0.6em; border-top: 4px solid var(--tone); background: var(--wash); font-size: 0.9em; }
.tally.bad { --tone: var(--bad); }
.tally.good { --tone: var(--good); }
.playback:has(.tally.bad) .chart { --accent: var(--bad); }
.playback:has(.tally.good) .chart { --orange: var(--good); }
.tally strong { color: var(--tone); font-size: 1.25em; }
.tally b { font-size: 1.25em; }
@media (max-width: 36rem) { .tally b { display: block; } .tally br { display: none; } .tally strong { font-size: 1em; } }
@media print { .playback > button:not([hidden]) + .frames .slider { margin-left: 0; } }
`,
  script: `
function preparePlayback(box) {
  const [button, slider] = [box.querySelector("button"), box.querySelector(".slider input")];
  const last = Number(slider.max);
  const millisecondsAStep = Math.min(400, 10000 / last);
  let timer;
  const show = (step) => {
    slider.value = step;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const pause = () => {
    timer = clearInterval(timer);
    button.textContent = "Play";
  };
  const play = () => {
    const [first, began] = [slider.valueAsNumber % last, performance.now()];
    const advance = () => {
      show(first + Math.floor((performance.now() - began) / millisecondsAStep));
      if (slider.valueAsNumber === last) pause();
    };
    button.textContent = "Pause";
    timer = setInterval(advance, 50);
    advance();
  };
  const watcher = new IntersectionObserver((seen) => {
    if (!seen.at(-1).isIntersecting) return;
    watcher.disconnect();
    if (!timer) play();
  }, { threshold: 1 });
  const stop = () => (watcher.disconnect(), pause());
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) watcher.observe(box.querySelector(".tallies"));
  button.hidden = false;
  button.addEventListener("click", () => (timer ? stop() : play()));
  slider.addEventListener("input", ({ isTrusted }) => isTrusted && stop());
  addEventListener("beforeprint", () => (stop(), show(last)));
}
document.querySelectorAll(".playback").forEach(preparePlayback);
addEventListener("playback", ({ target }) => preparePlayback(target));`,
};
