// The app's side of Present. It follows stage.js in one module, and reports through the outbox.

function leaveStage() {
  if (document.fullscreenElement) document.exitFullscreen();
  document.querySelector(".st-key-way a")?.click();
}

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".co-present");
  if (!root.state) {
    root.state = { scene: history.state?.[PLACE] };
    takeWindow(root, leaveStage);
  }
  const { state } = root;
  const id = `${data.stage.id} ${data.index}`;
  if (root.dataset.id === id) return;
  root.dataset.id = id;
  state.line = state.proposed = data.index;
  root.stage?.stop();
  root.stage = mountStage(root, JSON.parse(data.stage.json), state, {
    onAdopt: (cutoff) => window.cutoffOutbox.post(data.control, cutoff),
    onLeave: leaveStage,
  });
}
