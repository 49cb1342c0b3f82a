// A filter is { label, mask, spec }, and whatever its own control needs to show it.
// address.js makes it anew from its `spec`. That of the search is in search.js.

const MISSING = "missing";
const BANDS = 256; // of a lasso's height; a dot is tested against the edges in its own
const MAX_CORNERS = 300; // of a lasso, so that its address stays short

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
  const isFew = shown.length <= hidden.length;
  const label = `${column.name}: ${isFew ? listed(shown) : `not ${listed(hidden)}`}`;
  const spec = [isFew ? "only" : "not", allColumns.indexOf(column), isFew ? shown : hidden];
  return { label, mask: maskOfCodes(column, isShown), spec, isShown };
}

// `low` and `high` are texts, and both are in the range. Null if both are empty.
function rangeFilter(column, low, high) {
  if (!low && !high) return null;
  let range = low === high ? low : `${low} to ${high}`;
  if (!high) range = `from ${low}`;
  if (!low) range = `up to ${high}`;
  const spec = ["range", allColumns.indexOf(column), low, high];
  return { label: `${column.name}: ${range}`, mask: maskOfRange(column, low, high), spec, low, high };
}

// At most MAX_CORNERS of some places, in whole pixels, as one list of x and y in turn.
function thinned(places) {
  for (let gap = 2; ; gap *= 1.5) {
    const kept = [];
    for (const [x, y] of places) {
      if (!kept.length || Math.hypot(x - kept.at(-2), y - kept.at(-1)) >= gap) kept.push(Math.round(x), Math.round(y));
    }
    if (kept.length <= 2 * MAX_CORNERS) return kept;
  }
}

// `pixels` are corners in the frame [left, top, scale] of a map. A dot is inside if the
// loop winds around it, so a loop that overlaps itself has no holes.
function lassoFilter(map, [left, top, scale], pixels) {
  const loop = Array.from({ length: pixels.length / 2 }, (_, i) => [left + pixels[2 * i] / scale, top - pixels[2 * i + 1] / scale]);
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
    const x = map.x[row], y = map.y[row];
    const band = Math.floor((y - bottom) * perBand);
    if (!(band >= 0 && band < BANDS)) continue;
    let turns = 0;
    for (const { x0, y0, y1, slope } of bands[band]) {
      if (y0 <= y !== y1 <= y && x < x0 + (y - y0) * slope) turns += y1 > y0 ? 1 : -1;
    }
    mask[row] = turns ? 1 : 0;
  }
  return { label: "lasso", mask, spec: ["lasso", data.maps.indexOf(map), [left, top, scale], pixels] };
}

// Its `order` lists the clearest rows first.
function findingFilter(finding) {
  const order = rowsIn(isDrawn, finding.rows);
  return { label: `finding: ${finding.kind}`, mask: maskOf(order), spec: ["finding", data.findings.indexOf(finding)], finding, order };
}

// The rows that pass all `filters`, in the order of `sort`, or else of a finding.
function rowsPassing(filters, sort) {
  let rows = sort ? rowsSortedBy(sort) : (filters.find(({ order }) => order)?.order ?? drawnRows);
  for (const { mask } of filters) rows = rowsIn(mask, rows);
  return rows;
}
