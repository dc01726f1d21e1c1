// Steps through the scenes. It follows panel.js and dots.js in one script, and like them
// only looks frames up and draws them.

const PLACE = "cutoff.scene";
const SCENE_MS = 1000;
const NUDGE_MS = 280;
const STEPS = { PageDown: 1, ArrowRight: 1, ArrowDown: 1, " ": 1, Enter: 1, PageUp: -1, ArrowLeft: -1, ArrowUp: -1, Backspace: -1 };
const NUDGES = { "+": 1, "=": 1, "-": -1 };

/** Show one frame of a track: its words, its places as CSS variables, and its curve so far. */
function trackShower(scene, track) {
  const showFrame = frameShower(scene, track);
  const trace = scene.querySelector("[data-trace]");
  const { x, y } = track.places;
  return (index) => {
    showFrame(index);
    for (const [name, values] of Object.entries(track.places)) scene.style.setProperty(`--${name}`, values[index]);
    scene.classList.toggle("ended", index === track.pauses?.length - 1);
    trace?.setAttribute("d", `M${x.slice(0, index + 1).map((at, frame) => `${at * 1000} ${1000 - y[frame] * 1000}`).join("L")}`);
  };
}

/** Call `show` with each frame in turn, keeping to the clock on a slow machine. Returns how to stop. */
function play(pauses, show) {
  let [index, due, request] = [0, performance.now() + pauses[0], null];
  if (calm.matches) index = pauses.length - 1;
  show(index);
  (function step() {
    const shown = index;
    while (index < pauses.length - 1 && performance.now() >= due) due += pauses[++index];
    if (index !== shown) show(index);
    if (index < pauses.length - 1) request = requestAnimationFrame(step);
  })();
  return () => cancelAnimationFrame(request);
}

/** `state` holds the scene's key and the line's stop, and outlasts the stage when Python sends a new one. */
function mountStage(root, content, state, { onAdopt, onLeave }) {
  root.innerHTML = content.html;
  const part = (role) => root.querySelector(`[data-role=${role}]`);
  const [stage, scene] = [".co-stage", ".scene"].map((selector) => root.querySelector(selector));
  const [templates, pips] = ["template", "[data-go]"].map((selector) => [...root.querySelectorAll(selector)]);
  const dots = createDots(root.querySelector("canvas"), content.dots);
  const slider = () => scene.querySelector("input[type=range]");
  let [place, frame, track, show, stop] = [-1, 0, null, null, null];
  const sizeOf = (key) => track.places[key][frame];

  function moveLine(index) {
    state.line = Math.min(Math.max(index, 0), content.cutoffs.length - 1);
    part("what-if").hidden = state.line === state.proposed;
    if (!slider()) return;
    show((frame = state.line));
    dots.arrange(scene, sizeOf, NUDGE_MS);
  }

  function replay() {
    stop?.();
    if (!track?.pauses) return;
    stop = play(track.pauses, (index) => {
      const isStill = index === frame;
      show((frame = index));
      if (track.places.events && !isStill) dots.sweep(sizeOf);
    });
  }

  function go(wanted, duration = SCENE_MS) {
    if (wanted === place || !templates[wanted]) return;
    const template = templates[(place = wanted)];
    state.scene = scene.dataset.scene = template.dataset.scene;
    history.replaceState({ ...history.state, [PLACE]: state.scene }, "");
    scene.removeAttribute("style");
    scene.replaceChildren(template.content.cloneNode(true));
    stage.classList.toggle("still", !duration);
    pips.forEach((pip, own) => pip.setAttribute("aria-current", own === place));
    root.querySelector("[role=status]").textContent = pips[place].title;
    track = content.tracks[state.scene];
    show = track && trackShower(scene, track);
    part("replay").hidden = !track?.pauses || calm.matches;
    frame = !track?.pauses ? state.line : calm.matches ? track.pauses.length - 1 : 0;
    show?.(frame);
    dots.arrange(scene, sizeOf, duration);
    replay();
    if (!stage.contains(document.activeElement)) stage.focus();
  }

  function press(event) {
    const { key, target } = event;
    // A focused slider keeps its arrows, and a focused button its Enter and space.
    const isOwn = target === slider() ? /^(Arrow|Home|End)/.test(key) : target.matches("button") && [" ", "Enter"].includes(key);
    if (isOwn || event.ctrlKey || event.metaKey || event.altKey) return;
    const letter = key.toLowerCase();
    if (key === "Escape") onLeave();
    else if (stage.classList.contains("blank") || letter === "b" || key === ".") stage.classList.toggle("blank");
    else if (key in STEPS) go(place + STEPS[key]);
    else if (key in NUDGES && slider()) moveLine(state.line + NUDGES[key] * Math.ceil(slider().max / 110));
    else if (key === "Home" || key === "End") go(key === "Home" ? 0 : templates.length - 1);
    else if (letter === "r") replay();
    else if (letter === "f" || key === "F5") state.toggleFullScreen();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  const buttons = {
    back: () => go(place - 1),
    next: () => go(place + 1),
    adopt: () => onAdopt(content.cutoffs[state.line]),
    restore: () => moveLine(state.proposed),
    save: () => savePicture(scene.parentElement, templates[place].dataset.name),
    full: () => state.toggleFullScreen(),
    leave: onLeave,
    replay,
  };
  for (const [role, action] of Object.entries(buttons)) part(role)?.addEventListener("click", action);
  pips.forEach((pip, own) => (pip.onclick = () => go(own)));
  scene.oninput = ({ target }) => moveLine(target.valueAsNumber);
  // After the mouse has been used, a clicker's keys must still turn the scene.
  stage.onpointerup = () => setTimeout(() => stage.focus());
  stage.onclick = () => stage.classList.remove("blank");
  const isFirst = !state.isShown;
  state.isShown = true;
  go(Math.max(templates.findIndex(({ dataset }) => dataset.scene === state.scene), 0), isFirst ? SCENE_MS : 0);
  return { press, moveLine, refit: () => dots.arrange(scene, sizeOf, 0), stop: () => stop?.() };
}

/** The keys and the window belong to the stage for as long as it is on the page. */
function takeWindow(root, onLeave) {
  const { state } = root;
  const ended = new AbortController();
  function listen(target, name, handler) {
    const whileShown = (event) => (root.isConnected ? handler(event) : ended.abort());
    target.addEventListener(name, whileShown, { capture: true, signal: ended.signal });
  }
  let isAsked = false;
  state.toggleFullScreen = () => {
    isAsked = Boolean(document.fullscreenElement);
    (isAsked ? document.exitFullscreen() : document.documentElement.requestFullscreen?.())?.catch(() => {});
  };
  listen(window, "keydown", (event) => root.stage.press(event));
  listen(window, "resize", () => root.stage.refit());
  listen(document.fonts, "loadingdone", () => root.stage.refit());
  // In full screen the browser keeps Escape for itself, so this is how it is heard.
  listen(document, "fullscreenchange", () => {
    if (!document.fullscreenElement && !isAsked) onLeave();
    isAsked = false;
  });
}
