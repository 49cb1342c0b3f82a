// A filter is { label, mask }, and whatever its own control needs to show it.
// Those of the search are in search.js.

const MISSING = "missing";
const BANDS = 256; // of a lasso's height; a dot is tested against the edges in its own

const totalsOf = remembered((column) => countCodes(column, drawnRows));
const nameOfCode = (column, code) => column.names[code] ?? MISSING;

// The codes that have rows.
const codesOf = remembered((column) => [...totalsOf(column).keys()].filter((code) => totalsOf(column)[code]));

// `isShown` has a 1 for each code that passes. Null if all do.
function classFilter(column, isShown) {
  const shown = codesOf(column).filter((code) => isShown[code]);
  const hidden = codesOf(column).filter((code) => !isShown[code]);
  if (!hidden.length) return null;
  const listed = (codes) => {
    const names = codes.slice(0, 3).map((code) => nameOfCode(column, code)).join(" or ");
    return codes.length > 3 ? `${names} or ${numberText(codes.length - 3)} more` : names || "none";
  };
  const which = shown.length <= hidden.length ? listed(shown) : `not ${listed(hidden)}`;
  return { label: `${column.name}: ${which}`, mask: maskOfCodes(column, isShown), isShown };
}

// `low` and `high` are texts, and both are in the range. Null if both are empty.
function rangeFilter(column, low, high) {
  if (!low && !high) return null;
  let range = low === high ? low : `${low} to ${high}`;
  if (!high) range = `from ${low}`;
  if (!low) range = `up to ${high}`;
  return { label: `${column.name}: ${range}`, mask: maskOfRange(column, low, high), low, high };
}

// `loop` holds the corners as [x, y] on the map. A dot is inside if the loop winds
// around it, so a loop that overlaps itself has no holes.
function lassoFilter(loop) {
  const heights = loop.map(([, y]) => y);
  const bottom = Math.min(...heights);
  const perBand = (BANDS - 1) / (Math.max(...heights) - bottom);
  const bands = Array.from({ length: BANDS }, () => []);
  loop.forEach(([x0, y0], i) => {
    const [x1, y1] = loop[(i + 1) % loop.length];
    const edge = { x0, y0, y1, slope: (x1 - x0) / (y1 - y0) };
    const last = Math.floor((Math.max(y0, y1) - bottom) * perBand);
    for (let band = Math.floor((Math.min(y0, y1) - bottom) * perBand); band <= last; band++) bands[band].push(edge);
  });
  const mask = new Uint8Array(nRows);
  for (let row = 0; row < nRows; row++) {
    const x = data.x[row], y = data.y[row];
    const band = Math.floor((y - bottom) * perBand);
    if (!(band >= 0 && band < BANDS)) continue;
    let turns = 0;
    for (const { x0, y0, y1, slope } of bands[band]) {
      if (y0 <= y !== y1 <= y && x < x0 + (y - y0) * slope) turns += y1 > y0 ? 1 : -1;
    }
    mask[row] = turns ? 1 : 0;
  }
  return { label: "lasso", mask };
}

// The rows that pass all `filters`, in the order of `sort`.
function rowsPassing(filters, sort) {
  let rows = sort ? rowsSortedBy(sort) : drawnRows;
  for (const { mask } of filters) rows = rowsIn(mask, rows);
  return rows;
}
