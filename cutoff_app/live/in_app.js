// The app's side of the panel. It follows panel.js in one module, and reports through the outbox.

const DOUBLE_CLICK_MS = 400;
const ARRIVAL_MS = 5000;

/** Bring the rows into view as they arrive, and take the keyboard there. */
function goToCases() {
  const box = document.querySelector(".st-key-cases");
  if (!box) return;
  const watcher = new ResizeObserver(() => box.scrollIntoView({ block: "start" }));
  watcher.observe(box);
  box.querySelector("summary").focus({ preventScroll: true });
  const stop = () => watcher.disconnect();
  setTimeout(stop, ARRIVAL_MS);
  for (const name of ["wheel", "pointerdown", "keydown"]) addEventListener(name, stop, { once: true });
}

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".co-live");
  const { controls } = data;
  const outbox = () => window.cutoffOutbox;
  // One run's panel can be drawn after the next run's acknowledgement, when nothing is pending any more.
  if (root.panel && data.turn < outbox()?.turn) return;
  const moved = outbox()?.pending(controls.slider);
  const typed = outbox()?.pending(controls.exact);
  const isNew = root.dataset.id !== data.content.id + controls.slider;
  const content = isNew ? (root.content = JSON.parse(data.content.json)) : root.content;
  // Until the picked group's panel arrives, a move would go to the group that was left.
  function hold(isHeld) {
    for (const input of root.querySelectorAll("input")) input.disabled = isHeld;
    for (const plot of root.querySelectorAll(".co-plot")) plot.inert = isHeld;
  }
  if (!outbox()?.pending(controls.group)) hold(false);
  if (isNew) {
    const focused = root.contains(document.activeElement) && document.activeElement.type;
    root.dataset.id = data.content.id + controls.slider;
    root.panel = mountPanel(root, content, {
      onMove: (index) => outbox().draft(controls.slider, content.cutoffs[index]),
      onChoose: () => outbox().flush(),
      onGroup(name) {
        hold(true);
        outbox().post(controls.group, name);
      },
    });
    if (focused) [...root.querySelectorAll("input, select")].find(({ type }) => type === focused)?.focus();
    offerPictures(root, () => root.querySelector("[data-text=effect]").textContent);
    for (const button of root.querySelectorAll(".co-matrix button")) {
      button.onclick = ({ detail }) => {
        if (detail > 1) return;
        outbox().post(controls.cell, button.value);
        setTimeout(goToCases, DOUBLE_CLICK_MS); // or a second click would land on something else
      };
    }
    root.querySelector("[data-role=present]").onclick = () => {
      document.documentElement.requestFullscreen?.().catch(() => {}); // it works in a window too
      document.querySelector(".st-key-way a").click();
    };
  }
  // Python answers late. Following it while a later move is on its way would pull the slider back.
  if (isNew || !(moved || typed)) {
    const held = moved ? content.cutoffs.indexOf(moved.value) : -1;
    root.panel.show(held < 0 ? data.index : held);
    if (data.complaint) root.panel.complain(...data.complaint);
  }
  const exact = root.querySelector("[data-role=exact]");
  if (!exact) return;
  exact.dataset.control = controls.exact;
  if (isNew && typed) exact.value = typed.value;
}
