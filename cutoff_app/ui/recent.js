// This browser's projects, as the store lists them. It follows window.js in one module.

const FIND_FROM = 8;

export default function ({ parentElement, data }) {
  const [finder, list] = parentElement.querySelector(".co-recent").children;
  const { words, controls } = data;
  const post = (control, value) => window.cutoffOutbox.post(control, value);
  const made = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  // Listeners, since an `on…` handler that returns false cancels its event.
  const on = (element, name, handler) => (element.addEventListener(name, handler), element);
  const button = (text, label, action) =>
    on(made("button", { type: "button", className: "co-button", ariaLabel: label }, text), "click", (e) => e.detail < 2 && action());
  const format = (parts) => new Intl.DateTimeFormat(data.language, { month: "short", ...parts }).format;
  const [day, month] = [format({ day: "numeric" }), format({ year: "numeric" })];
  const when = (at) => (new Date(at).getFullYear() === new Date().getFullYear() ? day(at) : month(at));

  function row(entry) {
    const { id, title, at } = entry;
    const link = made("a", { href: `?project=${id}`, ariaCurrent: id === data.project ? "true" : null }, title);
    on(link, "click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      post(controls.open, id);
    });
    const item = made("li", {}, link, made("small", {}, when(at)));
    Object.assign(item.dataset, { id, title });
    const close = (now, place) => {
      const next = row(now);
      item.replaceWith(next);
      next.querySelectorAll("button")[place]?.focus();
    };
    const rename = () => {
      const box = made("input", { type: "text", value: title, maxLength: 80, ariaLabel: words.name });
      const finish = (name, place) => {
        if (item.dataset.open !== "rename") return;
        delete item.dataset.open;
        if (name !== title) post(controls.rename, { id, name });
        close({ ...entry, title: name }, place);
      };
      on(box, "keydown", (event) => {
        // An input method's keys only concern its text. Safari tells them by the code alone.
        if (event.isComposing || event.keyCode === 229 || !["Enter", "Escape"].includes(event.key)) return;
        event.preventDefault(); // or it would press the button that takes the focus
        finish((event.key === "Enter" && box.value.trim()) || title, 0);
      });
      on(box, "blur", () => finish(box.value.trim() || title));
      item.dataset.open = "rename";
      item.replaceChildren(box);
      box.focus();
      box.select();
    };
    const remove = () => {
      post(controls.delete, id);
      forgetListed([id]);
      item.remove();
    };
    const confirm = () => {
      const keep = button(words.keep, null, () => close(entry, 1));
      item.dataset.open = "delete";
      item.replaceChildren(link, made("p", {}, words.sure), keep, button(words.erase, null, remove));
      keep.focus();
    };
    item.append(button(words.rename, `${words.rename} ${title}`, rename), button(words.delete, `${words.delete} ${title}`, confirm));
    return item;
  }

  function draw() {
    forgetListed(data.entries.map(({ id }) => id));
    const entries = [...data.entries, ...listed()];
    finder.hidden = entries.length < FIND_FROM && !finder.value;
    const sought = finder.value.trim().toLowerCase();
    const found = entries.filter(({ title }) => title.toLowerCase().includes(sought));
    // A row that is being worked on, or has the focus, stays as it is.
    const isInUse = (item) => item.dataset.open || item.contains(document.activeElement);
    const kept = [...list.children].find(isInUse);
    const place = found.findIndex(({ id, title }) => id === kept?.dataset.id && (kept.dataset.open || title === kept.dataset.title));
    const rows = found.map(row);
    if (place < 0) {
      list.replaceChildren(...(rows.length ? rows : [made("li", {}, made("small", {}, entries.length ? words.unfound : words.none))]));
      return;
    }
    for (const item of [...list.children]) if (item !== kept) item.remove();
    kept.querySelector("a")?.setAttribute("aria-current", kept.dataset.id === data.project);
    kept.before(...rows.slice(0, place));
    kept.after(...rows.slice(place + 1));
  }

  finder.placeholder = finder.ariaLabel = words.find;
  finder.oninput = draw;
  // Every edit changes the list, and hundreds of rows are not redrawn for nobody.
  const fold = list.closest("details");
  function update() {
    const shown = JSON.stringify(data);
    if (shown === list.shown || (fold && !fold.open && list.lang === data.language)) return;
    Object.assign(list, { shown, lang: data.language });
    draw();
  }
  if (fold) fold.ontoggle = update;
  update();
}
