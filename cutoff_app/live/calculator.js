// The memo's calculator. Python gives each stop's quantities, and this multiplies them by the reader's
// prices, adds them up and compares the sums. It follows panel.js in one script.

const LARGEST = 1e15;
const MYRIADS = { 万: 1e4, 億: 1e8 };

/** A number as it was typed, such as 1,200, 0,5, $20, 15% or ５万. NaN if it is none, or is negative. */
function typedNumber(typed) {
  const text = typed.normalize("NFKC").replace(/。/g, ".").replace(/、/g, ",").replace(/^\s*[A-Z]{0,3}\p{Sc}|[\s%円]|\p{Sc}$/gu, "");
  const [, digits = "", myriad] = text.match(/^\+?([\d.,]+)([万億]?)$/) ?? [];
  const isGrouped = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(digits);
  const plain = isGrouped ? digits.replace(/,/g, "") : digits.replace(",", ".");
  return plain ? Number(plain) * (MYRIADS[myriad] ?? 1) : NaN;
}

/** What a box holds: the agreed figure to its last digit, unless the text says another. */
function figureIn(box, agreed) {
  const typed = box.value.trim() ? typedNumber(box.value) : 0;
  if (typed === typedNumber(box.defaultValue)) return agreed;
  // A bare 0.6 could mean 60%.
  if ("percent" in box.dataset && typed > 0 && typed < 1 && !/[%％]/.test(box.value)) return NaN;
  const isInRange = typed <= (box.dataset.most ?? LARGEST) && (typed > 0 || !("overZero" in box.dataset));
  return isInRange ? typed / ("percent" in box.dataset ? 100 : 1) : NaN;
}

/** Σ price × quantity at a stop. A key such as "value*kept" or "/worth" names several prices, or a divisor. */
function priced(quantities, prices, stop) {
  const factor = (name) => (name[0] === "/" ? 1 / prices[name.slice(1)] : (prices[name] ?? 1));
  const price = (key) => key.split("*").reduce((product, name) => product * factor(name), 1);
  return Object.entries(quantities).reduce((sum, [key, each]) => sum + price(key) * each[stop], 0);
}

/** The same cases, summed in another order, differ in their last digits. That is no change. */
function difference(now, before) {
  return Math.abs(now - before) <= 1e-11 * Math.abs(before) ? 0 : now - before;
}

/** The figures at every stop of one group's cutoff, at these prices and this volume. */
function calculate(data, along, stops, typed) {
  const scale = (volume) => (typed.volume === data.agreed.volume ? 1 : typed.volume / volume);
  const each = (work) => Array.from({ length: stops }, (_, stop) => work(stop));
  const figure = ({ counts, profit }, key, stop) =>
    (key === "profit" ? priced(profit, typed, stop) : counts[key][stop]) * scale(data.agreed.volume);
  const curve = each((stop) => priced(along.choosing ?? along.profit, typed, stop) * scale(data.volumes.choosing));
  const broken = each((stop) =>
    along.bounds.filter(({ load, most, grows }) => priced(load, typed, stop) * (grows ? scale(data.volumes.limits) : 1) > most),
  );
  const allowed = each((stop) => stop).filter((stop) => !broken[stop].length);
  const safe = allowed.filter((stop) => along.hasMargin[stop]);
  // Of stops that earn alike, the one that flags fewest is best.
  const order = safe.length ? safe : allowed;
  if (along.fewestLast) order.reverse();
  return {
    curve,
    broken,
    best: order.reduce((best, stop) => (difference(curve[stop], curve[best]) > 0 ? stop : best), order[0]),
    choosingVolume: data.volumes.choosing * scale(data.volumes.choosing),
    row(key, stop) {
      const [before, now] = [figure(data.other, key, 0), figure(along, key, stop)];
      return [before, now, difference(now, before)];
    },
  };
}

/** A net benefit has no currency, and is written as a count. */
function writers({ before = "", after = "", decimals = 1 }) {
  function write(value, options, { plus = false, money = false } = {}) {
    const digits = Math.abs(value).toLocaleString(document.documentElement.lang, { useGrouping: true, ...options });
    const sign = /[1-9]/.test(digits) ? (value < 0 ? "−" : plus ? "+" : "") : "";
    return Number.isNaN(value) ? "–" : sign + (money ? before + digits + after : digits);
  }
  const places = (value, most) => (Math.abs(value) < 100 && Math.abs(value - Math.round(value)) > 1e-6 ? most : 0);
  const fixed = (digits) => ({ minimumFractionDigits: digits, maximumFractionDigits: digits });
  return {
    count: (value, plus) => write(value, { maximumFractionDigits: places(value, 1) }, { plus }),
    money: (value, plus) => write(value, fixed(places(value, decimals)), { plus, money: true }),
    rough: (value, digits = 2, isShort = Math.abs(value) >= 1e6) =>
      write(value, { notation: isShort ? "compact" : "standard", maximumSignificantDigits: digits }, { money: true }),
  };
}

/** The curve, its round levels, and a mark at each of `marks` that is a stop. */
function drawCurve(strip, curve, marks, write) {
  const part = (role) => strip.querySelector(`[data-role=${role}]`);
  const shown = Object.values(marks).flatMap((stop) => curve[stop] ?? []);
  const [top, alike, lowest] = [Math.max(...curve), Math.max(curve[0], curve.at(-1)), Math.min(...curve)];
  // A ruinous end is cut off, or it would flatten the part where the choice lies.
  const floor = Math.max(lowest, Math.min(alike - 1.5 * (top - alike), top - (top - lowest) / 3, ...shown));
  const room = (top - floor) * 0.16 || 1;
  const [low, high] = [floor - 1.6 * room, top + room];
  const down = (value) => (high - value) / (high - low);
  const across = (stop) => stop / (curve.length - 1);
  part("curve").setAttribute("d", `M${curve.map((value, stop) => `${across(stop) * 1000} ${down(value) * 1000}`).join("L")}`);
  const decade = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = [1, 2, 5, 10].map((digit) => digit * decade).find((one) => (high - low) / one <= 5);
  const first = Math.ceil(low / step);
  const levels = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, place) => {
    const level = document.createElement("i");
    level.appendChild(document.createElement("span")).textContent = write.rough((first + place) * step, 4, step >= 1e4);
    level.style.top = `${down((first + place) * step) * 100}%`;
    return level;
  });
  part("levels").replaceChildren(...levels);
  for (const mark of strip.querySelectorAll("[data-mark]")) {
    const stop = marks[mark.dataset.mark];
    mark.hidden = curve[stop] === undefined;
    mark.style.cssText = `left: ${across(stop) * 100}%; top: ${down(curve[stop]) * 100}%`;
  }
}

function mountCalculator(root, data, panelContent) {
  const part = (role) => root.querySelector(`[data-role=${role}]`);
  const boxes = [...root.querySelectorAll(".prices input")];
  const table = root.querySelector(".beside table");
  const agreedTable = table.innerHTML;
  const write = writers(data.money);
  const say = (parts, ...values) => parts.map((one) => (typeof one === "number" ? values[one] : one)).join("");
  const { words } = data;
  let [own, stop, best] = [panelContent, panelContent.start, undefined];

  function showTable(found, volume) {
    const [name, ...columns] = table.tHead.rows[0].cells;
    const column = columns.at(-2) ?? columns[0];
    name.textContent = say(words.cases, write.count(volume));
    column.firstChild.data = words.column;
    if (column.lastElementChild) column.lastElementChild.textContent = own.text.cutoff[stop];
    data.rows.forEach((key, place) => {
      const row = table.tBodies[0].rows[place];
      row.hidden = !key; // it is no sum of prices and quantities
      if (!key) return;
      const [, ...cells] = row.cells;
      const texts = found.row(key, stop).map((value, at) => write[key === "profit" ? "money" : "count"](value, at === 2));
      cells.forEach((cell, at) => (cell.textContent = texts[cells.length > 1 ? at : 1]));
    });
  }

  function showSentences(found, along, isPriced) {
    let [outcome, sums] = [own.text.effect[stop], ""];
    if (data.rows.includes("profit")) {
      const [, profit, gain] = found.row("profit", stop);
      outcome = say(words[gain > 0 ? "more" : gain < 0 ? "less" : "same"], along.rules[stop], write.rough(Math.abs(gain)));
      sums = say(words.sums, write.money(profit), write.money(gain, true));
    }
    part("outcome").textContent = outcome;
    part("sums").textContent = sums;
    const size = write.count(found.choosingVolume);
    part("broken").textContent = found.broken[stop].map(({ broken }) => say(broken, size)).join(" ");
    const isEnd = own.cutoffs[best]?.endsWith("inf");
    part("best").hidden = !(isPriced && part("curve"));
    part("best").firstElementChild.textContent = best === undefined ? words.noBest : say(isEnd ? along.bestEnd : along.best, own.text.cutoff[best], size);
    part("take").hidden = best === undefined;
    part("take").disabled = best === stop;
  }

  function update() {
    const typed = Object.fromEntries(boxes.map((box) => [box.name, figureIn(box, data.agreed[box.name])]));
    for (const box of boxes) {
      box.setAttribute("aria-invalid", Number.isNaN(typed[box.name]));
      box.closest("label").classList.toggle("changed", typed[box.name] !== data.agreed[box.name]);
    }
    const refused = boxes.find((box) => Number.isNaN(typed[box.name]));
    const isPriced = boxes.some((box) => typed[box.name] !== data.agreed[box.name]);
    const along = data.along.find(({ group }) => group === own.group);
    const found = calculate(data, along, own.cutoffs.length, refused ? { ...typed, volume: NaN } : typed);
    best = found.best;
    const { classList } = document.body;
    classList.toggle("priced", isPriced);
    classList.toggle("refused", Boolean(refused));
    table.innerHTML = agreedTable;
    if (classList.toggle("what-if", isPriced || stop !== own.start)) showTable(found, typed.volume);
    showSentences(found, along, isPriced);
    part("refusal").textContent = refused?.dataset.refusal ?? "";
    if (!part("curve") || refused) return;
    const marks = { today: along.today, agreed: stop === own.start ? null : own.start, best: isPriced ? best : null, here: stop };
    drawCurve(root.querySelector(".co-strip"), found.curve, marks, write);
    part("curve-name").textContent = say(words.curve, write.count(found.choosingVolume));
    part("near").style.cssText = along.near ? `left: ${along.near[0] * 100}%; right: ${100 - along.near[1] * 100}%` : "";
  }

  const panel = mountOffline(root, panelContent, (content, index) => {
    [own, stop] = [content, index];
    update();
  });
  for (const box of boxes) {
    box.readOnly = false;
    box.onfocus = () => box.select();
    box.oninput = () => {
      update();
      box.scrollIntoView({ block: "nearest" }); // from under the notice, which may just have come
    };
  }
  part("take").onclick = () => panel.show(best);
  part("back").onclick = () => {
    for (const box of boxes) box.value = box.defaultValue;
    panel.reset();
    root.querySelector("h1").focus({ preventScroll: true });
  };
}
