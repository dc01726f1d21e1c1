// The Streamlit side of the panel. It follows panel.js in one module.

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".co-live");
  const isNew = root.dataset.id !== data.content.id;
  if (isNew) {
    const focused = root.contains(document.activeElement) && document.activeElement.type;
    root.dataset.id = data.content.id;
    root.panel = mountPanel(root, data.content, {
      onChoose: (index) => root.report("stop", data.content.cutoffs[index]),
      onType: (text) => root.report("typed", text),
    });
    if (focused) root.querySelector(`input[type=${focused}]`)?.focus();
  }
  root.report = setTriggerValue;
  // Python echoes the slider's own moves late. Following those would pull it out of the user's hand.
  if (isNew || root.revision !== data.revision) {
    root.revision = data.revision;
    root.panel.show(data.index);
    if (data.complaint) root.panel.complain(...data.complaint);
  }
}
