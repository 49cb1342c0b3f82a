// The one state of the page. Every action calls `update`, and every part of the page
// is a view that `watch` redraws when what it shows has changed.

const PAGE_SIZE = 100; // rows that are listed at a time

function initialState() {
  const color = columnFor("first");
  return {
    map: data.maps[0],
    filters: new Map(), // by the id of the control that made each
    sort: color.worst ? firstSortOf(color) : null,
    keep: null, // how many of the first rows are selected; null is all
    color,
    naming: "auto", // whose names are on the map: a column, "auto", or null for none
    opened: [], // the columns that the key shows apart from that of the colors
    nClasses: new Map(), // how many classes the key lists, for the columns with more
    leading: color.worst ? color : null, // the column that the table shows first
    hasPictures: Boolean(data.images), // in place of the table
    nListed: PAGE_SIZE,
    pinned: -1, // the row on the card
    camera: { x: 0, y: 0, zoom: 1 },
    isLassoing: false,
    tab: data.findings.length ? "findings" : "detail", // the panel that a small screen shows
  };
}

// `selection` follows from the rest: its `rows` in their order, and their `mask`.
// So does `finerNames`, the { column, codes } of a closer view's names, if it has any.
const state = { selection: null, finerNames: null, isDark: false };
const views = [];

function watch(keys, draw) {
  views.push({ keys, draw });
}

function update(changes) {
  const changed = new Set(Object.keys(changes).filter((key) => changes[key] !== state[key]));
  Object.assign(state, changes);
  if (changed.has("map")) Object.assign(data, state.map);
  if (["filters", "sort", "keep"].some((key) => changed.has(key))) {
    const rows = rowsPassing([...state.filters.values()], state.sort).subarray(0, state.keep ?? nRows);
    const isFiltered = state.filters.size > 0 || state.keep !== null;
    Object.assign(state, { selection: { rows, mask: maskOf(rows), isFiltered }, nListed: PAGE_SIZE });
    changed.add("selection");
  }
  for (const { keys, draw } of views) if (keys.some((key) => changed.has(key))) draw(changed);
}

// Set the filter of one control, or with null remove it.
function setFilter(id, filter, changes = {}) {
  const filters = new Map(state.filters);
  if (filter) filters.set(id, filter);
  else filters.delete(id);
  update({ filters, ...changes });
}

const classFilterId = (column) => `classes ${allColumns.indexOf(column)}`;
const rangeFilterId = (column) => `range ${allColumns.indexOf(column)}`;

// Keep one class alone, or all again if it is alone already.
function toggleOnly(column, code) {
  const shown = state.filters.get(classFilterId(column))?.isShown;
  const isAlone = shown && codesOf(column).every((other) => shown[other] === Number(other === code));
  const isShown = new Uint8Array(column.names.length + 1);
  isShown[code] = 1;
  setFilter(classFilterId(column), isAlone ? null : classFilter(column, isShown));
}

// A score sorts the rows too.
function colorBy(color) {
  update({ color, leading: color, ...(color.worst && { sort: firstSortOf(color) }) });
}

function pin(row) {
  update({ pinned: row, ...(row >= 0 && { tab: "detail" }) });
}

function closeCard() {
  update({ pinned: -1, ...(state.selection.isFiltered && { tab: "rows" }) });
}

// The column whose names are on the map. Topics stay there under any other colors.
function namedColumn() {
  if (state.naming !== "auto") return state.naming;
  const { color } = state;
  const topics = columnFor("topics");
  // Two classes that mix are told by their own names.
  if (state.filters.has("finding") && color === labelColumn) return color;
  if (color.codes && color.name && (color.isGenerated || !topics)) return color;
  return topics ?? columnFor("named") ?? null;
}
