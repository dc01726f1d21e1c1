// Brings the memo to life. Without this, as in a mail program's preview, it shows the agreed figures.

const data = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");
const playButton = main.querySelector("[data-role=play]");

function present() {
  const root = document.body.appendChild(document.createElement("div"));
  function leave() {
    if (document.fullscreenElement) document.exitFullscreen();
    root.stage.stop();
    root.remove();
    playButton.focus();
  }
  root.state = { line: data.panel.start, proposed: data.panel.start };
  root.stage = mountStage(root, data.stage, root.state, { onLeave: leave });
  root.querySelector(".tools").before(main.querySelector(".logo")?.cloneNode() ?? "");
  takeWindow(root, leave);
}

document.body.classList.add("live");
mountCalculator(main, data.calculator, data.panel);
playButton.onclick = present;
