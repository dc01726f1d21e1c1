// The dots, on one canvas over the scene. Python says how many go where; this packs and moves them.

const FADED = 0.2;
const DOT_SIZE = 0.41;
const WIDEST_EM = 2.2;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** The widest spacing at which `count` dots fit a box, and how many then stand in a column. */
function packing(count, { width, height }, widest) {
  let best = { pitch: 0, rows: 1 };
  for (let rows = 1; rows <= Math.max(count, 1); rows++) {
    const pitch = Math.min(height / rows, width / Math.ceil(count / rows), widest);
    // A few dots, which fit in many ways, make a block twice as wide as it is tall.
    if (pitch > best.pitch || (pitch === best.pitch && rows ** 2 <= count / 2)) best = { pitch, rows };
  }
  return best;
}

/** Columns of dots, from one side of a box. */
function pack(dots, box, { pitch, rows }, fromRight = false) {
  dots.forEach((dot, place) => {
    const along = (Math.floor(place / rows) + 0.5) * pitch;
    const y = box.top + ((place % rows) + 0.5) * pitch;
    dot.to = { x: fromRight ? box.right - along : box.left + along, y, r: pitch * DOT_SIZE, alpha: 1 };
  });
}

/** Only the dots that make up the file's own mix are shown. Any further ones wait behind them. */
function inCrowd(field, { events, others, mix, shuffled }, widest) {
  const { lit } = field.dataset;
  const classes = [events.slice(0, mix[0]), others.slice(0, mix[1])];
  const [rare, common] = lit === "other" ? classes.reverse() : classes;
  const all = [...rare, ...common];
  const box = field.getBoundingClientRect();
  const grid = packing(all.length, box, 2 * widest);
  const top = box.top + (box.height - grid.rows * grid.pitch) / 2;
  pack(lit ? all : shuffled.map((place) => all[place]), { left: box.left, top }, grid);
  if (lit) for (const dot of common) dot.to.alpha = FADED;
  [events, others].forEach((dots, own) => {
    for (const dot of dots.slice(mix[own])) dot.to = { ...dots[0].to, alpha: 0 };
  });
}

/** Stacks by score, events above the axis and the others below, with the largest dots that fit. */
function inLineup(field, { events, others }, widest) {
  const box = field.getBoundingClientRect();
  const binOf = (dot, bins) => Math.min(Math.floor(dot.place * bins), bins - 1);
  function tallest(dots, bins) {
    const counts = Array(bins).fill(0);
    for (const dot of dots) counts[binOf(dot, bins)]++;
    return Math.max(...counts);
  }
  // Some room is kept on both sides of the axis, for the names of the classes.
  const [room, least] = [box.height - widest, widest * 1.5];
  let best = { pitch: 0 };
  for (let bins = 20; bins <= 110; bins++) {
    const most = [tallest(events, bins), tallest(others, bins)];
    for (let wide = 1; wide <= 16; wide++) {
      const [up, down] = most.map((count) => Math.ceil(count / wide));
      const pitch = Math.min(box.width / bins / wide, room / (up + down), (room - least) / Math.max(up, down), widest);
      // Of two that are nearly as good, the finer shows more of the shape.
      if (pitch * bins ** 0.2 > (best.merit ?? 0)) best = { pitch, bins, wide, up, down, merit: pitch * bins ** 0.2 };
    }
  }
  const { pitch, bins, wide } = best;
  const [up, down] = [best.up, best.down].map((rows) => Math.max(rows * pitch, least));
  const axis = up + (box.height - up - down) / 2;
  field.style.setProperty("--axis", `${axis}px`);
  for (const [dots, way] of [[events, -1], [others, 1]]) {
    const filled = Array(bins).fill(0);
    for (const dot of dots) {
      const bin = binOf(dot, bins);
      const place = filled[bin]++;
      const x = box.left + ((bin + 0.5) / bins) * box.width + ((place % wide) - (wide - 1) / 2) * pitch;
      const y = box.top + axis + way * ((Math.floor(place / wide) + 0.5) * pitch + 2);
      dot.to = { x, y, r: pitch * DOT_SIZE, alpha: field.dataset.lit === "none" ? FADED * 1.5 : 1 };
    }
  }
}

/** Each cell fills from its outer side, so that only the dots which cross the line move. */
function inCells(rows, { events, others }, widest, sizeOf) {
  const classes = [events, others];
  const boxes = rows.map((row) => [...row.querySelectorAll("[data-cell]")].map((cell) => [cell.dataset.cell, cell.getBoundingClientRect()]));
  const pitch = Math.min(...boxes.map(([[, box]], row) => packing(classes[row].length, box, widest).pitch));
  boxes.forEach((cells, row) => {
    const isActedRight = cells[0][1].left > cells[1][1].left;
    let start = 0;
    cells.forEach(([cell, box], column) => {
      const own = classes[row].slice(start, (start += sizeOf(cell)));
      const isLast = column === cells.length - 1;
      const grid = { pitch, rows: Math.max(Math.floor(box.height / pitch + 0.01), 1) };
      pack(isLast ? own.reverse() : own, box, grid, isActedRight ? column === 0 : isLast);
    });
  });
}

function createDots(canvas, { events, others, ...crowd }) {
  const made = (places) => places.map((place) => ({ place, lag: Math.random(), now: null, to: null }));
  const dots = { events: made(events), others: made(others), ...crowd };
  const all = [...dots.events, ...dots.others];
  let request = null;

  function draw() {
    const box = canvas.getBoundingClientRect();
    const [width, height] = [box.width, box.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pen = canvas.getContext("2d");
    const style = getComputedStyle(canvas);
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, box.width, box.height);
    for (const [own, colour] of [[dots.others, "--co-other"], [dots.events, "--co-event"]]) {
      pen.fillStyle = style.getPropertyValue(colour);
      for (const { now } of own) {
        if (!now?.alpha) continue;
        pen.globalAlpha = now.alpha;
        pen.beginPath();
        pen.arc(now.x - box.left, now.y - box.top, Math.max(now.r, 0.6), 0, 2 * Math.PI);
        pen.fill();
      }
    }
  }

  function travel(duration) {
    cancelAnimationFrame(request);
    const started = performance.now();
    for (const dot of all) dot.from = dot.now ?? (dot.to && { ...dot.to, alpha: 0 });
    (function step() {
      const done = duration && !calm.matches ? Math.min((performance.now() - started) / duration, 1) : 1;
      for (const dot of all.filter(({ to }) => to)) {
        const own = Math.min(Math.max((done - dot.lag * 0.3) / 0.7, 0), 1);
        const eased = done === 1 ? 1 : own * own * (3 - 2 * own);
        const between = (key) => dot.from[key] + (dot.to[key] - dot.from[key]) * eased;
        dot.now = { x: between("x"), y: between("y"), r: between("r"), alpha: between("alpha") };
      }
      draw();
      if (done < 1) request = requestAnimationFrame(step);
    })();
  }

  /** Send the dots to their places in a scene. `sizeOf(key)` looks up how many the frame puts there. */
  function arrange(scene, sizeOf, duration) {
    const fields = [...scene.querySelectorAll("[data-dots]")];
    const widest = WIDEST_EM * parseFloat(getComputedStyle(scene).fontSize);
    const kind = fields[0]?.dataset.dots;
    if (kind === "crowd") inCrowd(fields[0], dots, widest);
    else if (kind === "lineup") inLineup(fields[0], dots, widest);
    else if (kind === "cells") inCells(fields, dots, widest, sizeOf);
    else for (const dot of all) dot.to &&= { ...dot.to, alpha: 0 };
    if (fields[0]?.dataset.lit === "swept") light(sizeOf);
    travel(kind ? duration : duration / 4);
  }

  /** Only the dots that the line has swept over keep their full colour. */
  function light(sizeOf) {
    for (const key of ["events", "others"]) {
      dots[key].forEach((dot, place) => (dot.to.alpha = place < sizeOf(key) ? 1 : FADED));
    }
  }

  return {
    arrange,
    sweep(sizeOf) {
      light(sizeOf);
      travel(0);
    },
  };
}
