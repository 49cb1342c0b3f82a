// The names on the map. Each lies on or beside its own dots, and hides few of them.

const MAX_NAMES = 60;
const MAX_COVERED = 0.15; // of the lit dots in view, by all names together
const SURROUNDINGS = 14; // pixels around a name, whose dots a reader takes it to be of
const STEPS = [0, 12, 24, 36, 50, 66, 84]; // pixels from the heart of a class

// The dot around which a class is dense and has the map to itself.
function heartOf(dots, own, all) {
  let heart = null;
  for (let i = 0; i < dots.length; i += Math.ceil(dots.length / 200)) {
    const box = { x: dots[i].x, y: dots[i].y, width: 72, height: 56 };
    const merit = own.count(box) ** 2 / all.count(box);
    if (!heart || merit > heart.merit) heart = { ...box, merit };
  }
  return heart;
}

// The free box in which a name is best read as that of these dots, if there is one.
function bestBox(dots, size, all, nDots, room) {
  const own = new Tally(dots);
  const heart = heartOf(dots, own, all);
  const share = dots.length / nDots;
  const leastPurity = Math.max(Math.min(1.5 * share, (1 + share) / 2), 0.35);
  const leastNear = 0.1 * own.count({ ...heart, ...size }, SURROUNDINGS);
  let best = null;
  for (const step of STEPS) {
    for (let turn = 0; turn < (step ? 12 : 1); turn++) {
      const angle = (turn * Math.PI) / 6;
      const x = heart.x + step * Math.sin(angle) * (1 + size.width / 100);
      const box = { x, y: heart.y - step * Math.cos(angle), ...size };
      const near = own.count(box, SURROUNDINGS);
      const purity = near / all.count(box, SURROUNDINGS);
      if (!(near >= leastNear && purity >= leastPurity && room.isFree(box))) continue;
      const covered = all.count(box);
      const cost = covered / dots.length + step / 300 + (1 - purity) / 2;
      if (!best || cost < best.cost) best = { ...box, covered, cost };
    }
  }
  return best;
}

// The column to name when this share of the rows is in view. Topics get finer.
function levelOf(column, share) {
  if (column !== columnFor("topics")) return column;
  return colorColumns[data.levels.findLast((level) => share <= level.share)?.column] ?? column;
}

function nameElement(column, code, row) {
  const text = shortened(column.names[code], 48);
  const own = namedColumn() === state.color ? cssColorOfRow(row) : null;
  const className = text.length <= 2 ? "name short" : "name"; // lost without a badge
  return element("span", { className, own, dir: "auto" }, ...breakable(text));
}

// Name the largest classes of the sample. Returns the boxes, each with its element.
function placeNames(sample, room, shareInView) {
  const column = namedColumn() && levelOf(namedColumn(), shareInView);
  byId("names").replaceChildren();
  if (!column || !sample.length) return [];
  const least = state.selection.isFiltered ? Math.max(sample.length / 50, 3) : 1; // stray matches get no name
  const groups = groupBy(sample, (dot) => column.codes[dot.row])
    .filter(([code, dots]) => column.names[code]?.trim() && dots.length >= least)
    .slice(0, MAX_NAMES);
  const names = groups.map(([code, dots]) => nameElement(column, code, dots[0].row));
  byId("names").append(...names);
  const sizes = names.map((name) => ({ width: name.offsetWidth, height: name.offsetHeight }));
  const all = new Tally(sample);
  const placed = [];
  let spare = MAX_COVERED * sample.length;
  groups.forEach(([code, dots], i) => {
    const box = bestBox(dots, sizes[i], all, sample.length, room);
    if (!box || box.covered > spare) return names[i].remove();
    spare -= box.covered;
    room.take(box);
    placed.push({ ...box, element: names[i], column, code });
  });
  return placed;
}
