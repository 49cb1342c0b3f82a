// The one state of the page. Every action calls `update`, and every part of the page
// is a view that `watch` redraws when what it shows has changed.

const PAGE_SIZE = 100; // rows that are listed at a time

function initialState() {
  const color = colorColumns[data.first];
  return {
    map: data.maps[0],
    filters: new Map(), // by the id of the control that made each
    sort: color.worst ? firstSortOf(color) : null,
    keep: null, // how many of the first rows are selected; null is all
    color,
    naming: "auto", // whose names are on the map: a column, "auto", or null for none
    opened: [], // the columns that the key shows apart from that of the colors
    leading: color, // the column that the table shows first
    hasPictures: Boolean(data.images), // in place of the table
    nListed: PAGE_SIZE,
    pinned: -1, // the row on the card
    camera: { x: 0, y: 0, zoom: 1 },
    isLassoing: false,
    tab: "detail", // the panel that a small screen shows
  };
}

// `selection` follows from the rest: its `rows` in their order, and their `mask`.
const state = { selection: null, isDark: false };
const views = [];

function watch(keys, draw) {
  views.push({ keys, draw });
}

function update(changes) {
  const changed = new Set(Object.keys(changes).filter((key) => changes[key] !== state[key]));
  Object.assign(state, changes);
  if (changed.has("map")) Object.assign(data, state.map);
  if (["filters", "sort", "keep"].some((key) => changed.has(key))) {
    const rows = rowsPassing(state.filters.values(), state.sort).subarray(0, state.keep ?? nRows);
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

const classFilterId = (column) => `classes ${[...allColumns, ...data.finerTopics].indexOf(column)}`;
const rangeFilterId = (column) => `range ${allColumns.indexOf(column)}`;

// Keep one class alone, or all again if it is alone already.
function toggleOnly(column, code) {
  const shown = state.filters.get(classFilterId(column))?.isShown;
  const isAlone = shown && codesOf(column).every((other) => shown[other] === Number(other === code));
  const isShown = new Uint8Array(column.names.length + 1);
  isShown[code] = 1;
  setFilter(classFilterId(column), isAlone ? null : classFilter(column, isShown));
}

// A score sorts the rows too, unless that would change which are kept.
function colorBy(color) {
  const sorts = color.worst && state.keep === null;
  update({ color, leading: color, ...(sorts && { sort: firstSortOf(color) }) });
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
  const topics = colorColumns[data.topics];
  if (color.codes && color.name && (color.isGenerated || !topics)) return color;
  return topics ?? colorColumns[data.named] ?? null;
}
