// Mounts the chosen model's panel and, in a notebook, fits the page to the cell.

const THEME_CHECK_MS = 400;

const main = document.querySelector("main");
const picker = main.querySelector("select");
const panels = JSON.parse(document.getElementById("panels").textContent);

function draw() {
  const place = picker?.selectedIndex ?? 0;
  const model = panels[place];
  for (const header of main.querySelectorAll("[data-model]")) header.hidden = header.dataset.model !== `${place}`;
  const [root, { at }] = [document.getElementById("panel"), model];
  root.innerHTML = model.html;
  const panel = mountOffline(root, model, (own, index) => (model.at = own === model ? index : undefined));
  panel.show(at ?? model.start);
}

function fitInto(frame) {
  const root = document.documentElement;
  const fit = () => (frame.style.height = `${Math.ceil(main.getBoundingClientRect().height)}px`);
  function takeColours() {
    // A frame stays transparent only while its colour scheme is that of the page around it.
    const { color, colorScheme } = frame.ownerDocument.defaultView.getComputedStyle(frame);
    Object.assign(root.style, { color, colorScheme });
  }
  root.classList.add("framed");
  frame.previousElementSibling.style.display = "none";
  fit();
  takeColours();
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(main);
  setInterval(takeColours, THEME_CHECK_MS); // notebooks share no event for a change of theme
}

draw();
picker?.addEventListener("change", draw);
if (window.frameElement?.previousElementSibling?.matches("[data-cutoff-still]")) fitInto(frameElement);
