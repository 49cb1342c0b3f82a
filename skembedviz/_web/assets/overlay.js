// Names, thumbnails and lines over the dots, laid out anew for each view.

const MAX_NAMES = 60;
const NAME_CELL = 28; // pixels

class Room {
  constructor(view) {
    this.view = view;
    this.boxes = [];
  }

  // Take a box around this center if it is in view and free, and tell whether it was.
  take(x, y, width, height) {
    const [dx, dy] = [width / 2 + 1, height / 2 + 1];
    const isInside = x >= dx && y >= dy && x + dx <= this.view.width && y + dy <= this.view.height;
    const overlaps = (box) => Math.abs(box.x - x) < box.dx + dx && Math.abs(box.y - y) < box.dy + dy;
    if (!isInside || this.boxes.some(overlaps)) return false;
    this.boxes.push({ x, y, dx, dy });
    return true;
  }
}

// About `most` of these rows, evenly through their order.
function thinned(rows, most) {
  const step = Math.ceil(rows.length / most);
  return rows.filter((_, i) => i % step === 0);
}

// The rows of each square of the view that has any, with their mean place.
function cellsOf(view, rows, size) {
  const cells = new Map();
  for (const row of rows) {
    const x = view.x(row), y = view.y(row);
    const key = Math.floor(x / size) * 4096 + Math.floor(y / size);
    if (!cells.has(key)) cells.set(key, { key, rows: [], x: 0, y: 0 });
    const cell = cells.get(key);
    cell.rows.push(row);
    cell.x += (x - cell.x) / cell.rows.length;
    cell.y += (y - cell.y) / cell.rows.length;
  }
  return cells;
}

// The places for a class's name, first those where it is dense and has the map alone.
function placesFor(view, own, allCells) {
  const cells = cellsOf(view, own, NAME_CELL);
  for (const cell of cells.values()) {
    let around = 0;
    for (const dx of [-4096, 0, 4096]) {
      for (const dy of [-1, 0, 1]) around += cells.get(cell.key + dx + dy)?.rows.length ?? 0;
    }
    cell.merit = (around * cell.rows.length) / allCells.get(cell.key).rows.length;
  }
  const places = [...cells.values()].sort((a, b) => b.merit - a.merit);
  const best = places.filter((cell) => cell.merit >= places[0].merit / 4).slice(0, 25);
  // Above or below its rows, a name does not hide a class that is no larger than it.
  // It must leave room for a thumbnail too.
  const [step, small] = data.images ? [1.4 * NAME_CELL, 12] : [NAME_CELL, 4];
  const beside = [-1, 1].map((side) => ({ x: best[0].x, y: best[0].y + side * step }));
  return cells.size <= small ? [...beside, ...best] : [...best, ...beside];
}

function placeNames(view, rows, room) {
  const column = state.column.codes ? state.column : data.columns[data.named];
  byId("names").replaceChildren();
  if (!column?.names.length) return;
  const sample = thinned(rows, 20000), allCells = cellsOf(view, sample, NAME_CELL);
  const least = state.selected ? sample.length / 20 : 1; // a few matches get no name
  const groups = [...groupedBy(column, sample)].filter(([, own]) => own.length >= least).slice(0, MAX_NAMES);
  const names = groups.map(([code, own]) => {
    const color = column === state.column ? cssColor(column, own[0]) : null;
    const onclick = () => selectClasses(column, [code]);
    const text = shortened(column.names[code], 40);
    const className = text.length <= 2 ? "name short" : "name"; // lost without a badge
    return element("button", { className, own: color, onclick }, text);
  });
  byId("names").append(...names);
  const sizes = names.map((name) => [name.offsetWidth, name.offsetHeight]);
  let area = 0; // names leave most of the map to be seen
  groups.forEach(([, own], i) => {
    const fits = (cell) => room.take(cell.x, cell.y, ...sizes[i]);
    const place = area < 0.22 * view.width * view.height && placesFor(view, own, allCells).find(fits);
    if (!place || !names[i].textContent.trim()) return names[i].remove();
    area += sizes[i][0] * sizes[i][1];
    Object.assign(names[i].style, { left: `${place.x}px`, top: `${place.y}px` });
  });
}

// The rows of each class that has a name, the largest first.
function groupedBy(column, rows) {
  const groups = new Map();
  for (const row of rows) {
    const code = column.codes[row];
    if (code >= column.names.length) continue;
    if (!groups.has(code)) groups.set(code, []);
    groups.get(code).push(row);
  }
  return new Map([...groups].sort((a, b) => b[1].length - a[1].length));
}

// Each square shows its most usual row: that nearest to its input neighbors, or
// without an input the one in its middle. Returns the boxes, each with its row.
function placeThumbnails(view, rows, room) {
  const placed = [];
  if (data.images) {
    const size = view.width < 500 ? 32 : 42;
    const spacing = rows.length > 150 ? 1.9 * size : size;
    const cells = cellsOf(view, thinned(rows, 20000).filter((row) => data.images.has[row]), spacing);
    const least = rows.length > 150 ? 3 : 1;
    for (const cell of [...cells.values()].sort((a, b) => b.rows.length - a.rows.length)) {
      const cost = (row) =>
        data.neighbors?.oddness[row] ?? Math.hypot(view.x(row) - cell.x, view.y(row) - cell.y);
      const usualFirst = cell.rows.sort((a, b) => cost(a) - cost(b));
      const fits = (row) => room.take(view.x(row), view.y(row), size + 6, size + 6);
      const row = cell.rows.length >= least ? usualFirst.slice(0, Math.ceil(0.6 * cell.rows.length)).find(fits) : undefined;
      if (row !== undefined) placed.push({ row, x: view.x(row), y: view.y(row), size });
    }
  }
  const images = placed.map(({ row, x, y, size }) => {
    const image = imageOf(row, size);
    Object.assign(image.style, { left: `${x}px`, top: `${y}px` });
    return image;
  });
  byId("thumbnails").replaceChildren(...images);
  return placed;
}

// Lines from the pinned row to its input neighbors.
function drawLines(view) {
  const row = state.pinned;
  const others = row >= 0 && data.neighbors ? neighborsOf(row) : [];
  const place = (each) => `${view.x(each)} ${view.y(each)}`;
  const ring = (each, r) => `M${place(each)}m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
  const rings = row < 0 ? [] : [ring(row, 9), ...others.map((each) => ring(each, 5))];
  byId("spokes").setAttribute("d", others.map((each) => `M${place(row)}L${place(each)}`).join(""));
  byId("rings").setAttribute("d", rings.join(""));
}
