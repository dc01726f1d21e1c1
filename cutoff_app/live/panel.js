// Shows frames that Python worked out. There is no metric formula here: only look-ups and geometry.

const KEY_PAUSE_MS = 200;

/**
 * Draw the panel in `root`. `onMove(index)` is called at each stop that the user moves to,
 * `onChoose()` when they settle, and `onGroup(name)` when they pick a group.
 */
function mountPanel(root, content, handlers) {
  root.innerHTML = content.html;
  return bindPanel(root, content, handlers);
}

/**
 * Bring to life the panel that `root` holds, with no server to ask: each group's slider and frames come along.
 * `onShow(content, index)` is called with the group's own at each stop.
 */
function mountOffline(root, first, onShow) {
  let [own, panel] = [];
  function show(index) {
    panel.show(index);
    onShow(own, index);
  }
  function turnTo(name) {
    own = first.groups.find(({ group }) => group === name) ?? first;
    if (own.strip) root.querySelector(".co-strip").outerHTML = own.strip;
    panel = bindPanel(root, own, { onMove: (index) => onShow(own, index), onGroup: (next) => turnTo(next).focus() });
    root.querySelector("[data-role=reset]")?.addEventListener("click", () => show(own.start));
    show(own.start);
    return root.querySelector("select");
  }
  turnTo(first.group);
  return { show, reset: () => turnTo(own.group) };
}

/** Put one frame into every slot under `root`, and stand the line and the band at that stop. */
function frameShower(root, { text, places }) {
  const all = (selector) => [...root.querySelectorAll(selector)];
  const [slots, cells, sliders] = ["[data-text]", "[data-fill]", "input[type=range]"].map(all);
  return (index) => {
    for (const slot of slots) slot.textContent = text[slot.dataset.text][index];
    for (const cell of cells) cell.style.setProperty("--fill", places[cell.dataset.fill][index]);
    for (const slider of sliders) {
      const { style } = slider.closest(".co-scores");
      slider.value = index;
      slider.setAttribute("aria-valuetext", text.rule[index]);
      style.setProperty("--at", index / slider.max);
      if (places.reach) style.setProperty("--reach", places.reach[index]);
    }
  };
}

function bindPanel(root, content, { onMove = () => {}, onChoose = () => {}, onGroup }) {
  const all = (selector) => [...root.querySelectorAll(selector)];
  const slider = root.querySelector("input[type=range]");
  const exact = root.querySelector("[data-role=exact]");
  const error = root.querySelector("[data-role=error]");
  const picker = root.querySelector("select");
  const showFrame = frameShower(root, content);
  const plots = all(".co-plot");
  const { text, places } = content;
  let timer = null;

  function show(index) {
    showFrame(index);
    for (const plot of plots) {
      const x = places[plot.dataset.x][index];
      const y = places[plot.dataset.y][index];
      const point = plot.querySelector(".co-point");
      point.hidden = x === null || y === null;
      point.style.left = `${x * 100}%`;
      point.style.top = `${(1 - y) * 100}%`;
    }
    if (!slider) return;
    if (exact) exact.value = text.cutoff[index];
    error.hidden = true;
  }

  function choose() {
    clearTimeout(timer);
    timer = null;
    onChoose();
  }

  function move(index) {
    show(index);
    onMove(index);
  }

  function nearestStop(plot, event) {
    const box = plot.getBoundingClientRect();
    const distances = places[plot.dataset.x].map((x, index) => {
      const y = places[plot.dataset.y][index];
      if (x === null || y === null) return Infinity;
      return Math.hypot(box.left + x * box.width - event.clientX, box.bottom - y * box.height - event.clientY);
    });
    return distances.indexOf(Math.min(...distances));
  }

  if (slider) {
    // A run of key presses is reported once, when it pauses. A drag is reported on release.
    let byKey = false;
    slider.addEventListener("keydown", () => (byKey = true));
    slider.addEventListener("pointerdown", () => (byKey = false));
    slider.oninput = () => move(slider.valueAsNumber);
    slider.onchange = () => {
      clearTimeout(timer);
      if (byKey) timer = setTimeout(choose, KEY_PAUSE_MS);
      else choose();
    };
    for (const plot of plots) {
      plot.onclick = (event) => {
        move(nearestStop(plot, event));
        choose();
      };
    }
  }
  if (exact) exact.onfocus = () => exact.select();
  if (picker) picker.onchange = () => onGroup(picker.value);

  function complain(message, typed) {
    error.textContent = message;
    error.hidden = false;
    exact.value = typed;
  }

  return { show, complain };
}
