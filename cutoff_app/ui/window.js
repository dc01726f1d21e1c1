// What belongs to the browser: its storage, its history and what is in view.

const RECENT = "cutoff.recent";

// Storage can be switched off or full, and the app works without it.
function remembered(storage, key) {
  try {
    return JSON.parse(storage.getItem(key));
  } catch {
    return null;
  }
}

function remember(storage, key, value) {
  try {
    storage.setItem(key, JSON.stringify(value));
  } catch {}
}

// A store of version 1 has no owners, so the browser listed its projects. An entry stays until the store lists it.
const listed = () => remembered(localStorage, RECENT) ?? [];

function forgetListed(ids) {
  const rest = listed().filter(({ id }) => !ids.includes(id));
  if (rest.length < listed().length) remember(localStorage, RECENT, rest);
}

function whenIdle(action) {
  if (document.querySelector("[data-test-script-state=running]")) setTimeout(whenIdle, 100, action);
  else action();
}

// On a phone the sidebar covers the page.
function uncover() {
  if (innerWidth > 768) return;
  document.querySelector("[data-testid=stSidebar][data-collapsed=false] [data-testid=stSidebarCollapseButton] button")?.click();
}

// A refusal or a question comes into view when it first appears, wherever the file was dropped.
function showWhatIsNew() {
  const all = [...document.querySelectorAll("[data-testid=stMain] :is(.co-alert[role=alert], [data-testid=question])")];
  const fresh = all.find(({ textContent }) => !window.cutoffTold?.includes(textContent));
  window.cutoffTold = all.map(({ textContent }) => textContent);
  if (!fresh) return;
  uncover();
  const card = fresh.closest(".st-key-card");
  if (card) document.querySelector("[data-testid=stMain]").scrollTo(0, 0);
  else fresh.scrollIntoView({ block: "nearest" });
  card?.querySelector("[data-testid=stBaseButton-primary]")?.focus({ preventScroll: true });
}

// A popover's inside stands last in the page, a dozen tab stops from the button that opened it.
// Its boxes load and show a moment later, so this keeps trying while the focus is still at the door.
function enterPopover(tries = 60) {
  const isWaiting = document.activeElement.matches("body, [data-testid=stPopoverButton], [data-testid=stPopoverBody]");
  if (isWaiting) document.querySelector("[data-testid=stPopoverBody] [data-testid=stTextInputField]")?.focus({ preventScroll: true });
  if (tries) setTimeout(enterPopover, 50, tries - 1);
}

function adjustWindow() {
  addEventListener("click", ({ target, detail }) => {
    const isOpenedByKey = !detail && target.closest?.("[data-testid=stPopoverButton][aria-expanded=false]");
    if (isOpenedByKey) setTimeout(enterPopover, 50);
  }, true);
  // Streamlit adds a history entry for every change to the query, and drops the query with the page.
  // Here only a change of page is an entry, and it never loses the project.
  const push = history.pushState.bind(history);
  history.pushState = (state, title, address) => {
    const url = new URL(address, location.href);
    if (url.pathname === location.pathname) return history.replaceState(state, title, url);
    url.search ||= location.search;
    push(state, title, url);
  };
  addEventListener("click", ({ target }) => target.closest?.("[data-testid=stSidebarNavLink]") && uncover());
  // The same refusal of another file is news.
  for (const name of ["drop", "change"]) addEventListener(name, ({ target }) => target.closest?.("[data-testid=stFileUploader]") && (window.cutoffTold = []), true);
}
