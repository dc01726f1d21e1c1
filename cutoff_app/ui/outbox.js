// Everything typed or clicked in this tab, in the order it happened, kept until Python has it.
//
// Streamlit's own reports are lost when the page changes or the connection drops. So this listens
// to every control that fields.py marks, and sends what is waiting until it is acknowledged.

const RESEND_MS = 1500;
const BLOB_MS = 60_000;
const WAKE_MS = 5 * 60_000;
const SAVED = "cutoff.outbox";
const MARK = /st-key-(co_\w+)/;

const isRunning = () => document.querySelector("[data-test-script-state=running]");

function createOutbox() {
  const load = Math.random().toString(36).slice(2);
  const drafts = new Map();
  const asked = new Set();
  const saved = new Set();
  let offered = [];
  let serial = 0;
  let timer = null;
  let sentAt = Date.now();

  // What the page before a reload had not got through, including text that was never entered.
  const query = new URLSearchParams(location.search);
  const here = query.get("project") ?? query.get("share") ?? "";
  let waiting = (remembered(sessionStorage, SAVED) ?? []).filter((edit) => edit.at === here);

  const stamped = (control, value) => ({ id: `${load}-${++serial}`, at: outbox.project, control, value });
  const save = () => remember(sessionStorage, SAVED, [...waiting, ...drafts.values()]);

  function send() {
    clearTimeout(timer);
    sentAt = Date.now();
    outbox.report("sent", { edits: waiting, saved: offered.filter((id) => saved.has(id)), serial: ++serial });
    if (waiting.length) timer = setTimeout(resend, RESEND_MS);
  }

  // Sending starts the run afresh, so a slow run would never get to its end.
  function resend() {
    if (isRunning()) timer = setTimeout(resend, 100);
    else send();
  }

  function flush(...more) {
    if (!drafts.size && !more.length) return;
    waiting = [...waiting, ...drafts.values(), ...more];
    drafts.clear();
    save();
    send();
  }

  function controlOf(element) {
    const holder = element?.closest?.("[data-control], [class*='st-key-co_']");
    return holder && (holder.dataset.control ?? holder.className.match(MARK)[1]);
  }

  const isText = (element) => element.matches?.("input[type=text], textarea");
  const listen = (name, handler) => addEventListener(name, handler, true);

  listen("input", ({ target }) => {
    if (isText(target) && controlOf(target)) outbox.draft(controlOf(target), target.value);
  });
  // During a press the answer could move the button from under the pointer, so it waits for the click.
  let isPressed = false;
  listen("pointerdown", () => (isPressed = true));
  for (const name of ["pointerup", "pointercancel"]) listen(name, () => (isPressed = false));
  listen("focusout", function commit() {
    if (isPressed) setTimeout(commit, 50);
    else if (!drafts.has(controlOf(document.activeElement))) flush();
  });
  listen("keydown", (event) => {
    if (event.key !== "Enter" || !isText(event.target)) return;
    // This Enter only confirms an input method's text.
    if (event.isComposing || event.keyCode === 229) event.stopPropagation();
    else if (event.target.matches("input") || event.ctrlKey || event.metaKey) flush();
  });
  listen("click", (event) => {
    const button = event.target.closest?.("button");
    const control = button && controlOf(button);
    if (!control?.startsWith("co_b") || button.disabled) return drafts.has(controlOf(event.target)) || flush();
    event.stopPropagation();
    // The second click of a double-click may land on whatever has moved under the pointer.
    if (event.detail < 2 || control.startsWith("co_br")) outbox.post(control, null);
  });
  // Undo's hint can say what becomes of text that was never entered only once Python has seen it.
  listen("pointerover", ({ target }) => controlOf(target)?.startsWith("co_br") && flush());
  // An idle visit's data leaves the server's memory, so it is fetched back at the first sign of life.
  for (const name of ["pointermove", "focusin", "keydown"]) listen(name, () => Date.now() - sentAt > WAKE_MS && send());
  // Streamlit reconnects to a restarted server without asking it anything, and keeps the old figures.
  const app = document.querySelector("[data-test-connection-state]");
  const onConnection = () => app.dataset.testConnectionState === "CONNECTED" && send();
  if (app) new MutationObserver(onConnection).observe(app, { attributeFilter: ["data-test-connection-state"] });
  // Coming back to a tab catches up with what was done in another.
  document.addEventListener("visibilitychange", () => (document.hidden ? flush() : send()));

  // A link that fails says nothing. So the file is fetched whole, and only then handed to the browser.
  async function saveFile(file) {
    // The server may stand under a path of its own.
    const blob = await fetch(`.${file.url}`)
      .then((response) => response.ok && response.blob())
      .catch(() => null);
    if (blob) {
      const href = URL.createObjectURL(blob);
      Object.assign(document.createElement("a"), { href, download: file.name }).click();
      setTimeout(URL.revokeObjectURL, BLOB_MS, href);
      saved.add(file.id);
    } else if (offered.includes(file.id)) {
      if (!isRunning()) send(); // every run puts the file back
      setTimeout(saveFile, RESEND_MS, file);
    }
  }

  const outbox = {
    project: here,
    /** How much Python had done when it last answered. Whatever was drawn before that is out of date. */
    turn: 0,
    report: () => {},
    post: (control, value) => flush(stamped(control, value)),
    flush: () => flush(),
    send,
    draft(control, value) {
      drafts.set(control, stamped(control, value));
      save();
    },
    /** The latest value for a control that Python has not seen yet. */
    pending: (control) => drafts.get(control) ?? waiting.findLast((edit) => edit.control === control),
    receive({ done, project, isStored, turn, files }) {
      // A sample or a copy gets an id of its own at its first edit, and the rest belong there too.
      const lookedAt = outbox.isStored === false ? outbox.project : "";
      Object.assign(outbox, { project, isStored, turn });
      waiting = waiting.filter((edit) => !done.includes(edit.id));
      for (const edit of [...waiting, ...drafts.values()]) if (!edit.at || (isStored && edit.at === lookedAt)) edit.at = project;
      if (!waiting.length) clearTimeout(timer);
      save();
      offered = files.map(({ id }) => id);
      for (const file of files) if (!asked.has(file.id) && asked.add(file.id)) saveFile(file);
    },
  };
  return outbox;
}

export default function ({ data, setStateValue }) {
  const isNew = !window.cutoffOutbox;
  const outbox = (window.cutoffOutbox ??= createOutbox());
  outbox.report = setStateValue;
  outbox.receive(data);
  forgetListed(data.forget);
  document.documentElement.lang = data.language;
  if (isNew) adjustWindow();
  whenIdle(() => setTimeout(showWhatIsNew, 150));
  // Python waits to hear from an outbox before it stops listening to Streamlit's own text boxes.
  if (!data.heard) whenIdle(outbox.send);
}
