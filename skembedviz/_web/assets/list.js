// The selected rows in their order, as a table or as pictures.

const LISTED_TEXT = 140; // characters

// A score of the labels is read beside the two labels that it compares.
function withCompanions(column) {
  const isOfLabels = suggestedColumn && ["agreement", "quality"].some((role) => column === columnFor(role));
  return isOfLabels ? [labelColumn, suggestedColumn, column] : [column];
}

function tableColumns() {
  const leading = factColumns.includes(state.leading) ? withCompanions(state.leading) : [];
  return [...new Set([...textColumns, ...leading, ...factColumns])].filter((column) => column !== data.setColumn);
}

function headOf(column) {
  const { sort } = state;
  const isSorted = sort?.column === column;
  const onclick = () => update({ sort: isSorted ? { column, isDescending: !sort.isDescending } : firstSortOf(column) });
  const button = element("button", { className: "plain", key: `head ${allColumns.indexOf(column)}`, onclick }, column.name);
  return element("th", isSorted ? { ariaSort: sort.isDescending ? "descending" : "ascending" } : {}, button);
}

// A row has the name of its set, for its index may be that of another set's row too.
function indexCell(row) {
  const { name } = partOf(row);
  return [name && `${name} `, ...markedCell(indexColumn, row, 24)];
}

const withBreaks = (part) => (typeof part === "string" ? breakable(part) : part);

function tableOf(rows) {
  const columns = tableColumns();
  const cell = (column, row) => (column.texts
    ? element("td", { className: "long", dir: "auto" }, ...markedCell(column, row, LISTED_TEXT))
    : element("td", { className: column.codes && !column.isNumber ? "names" : "" }, ...markedCell(column, row, 60).flatMap(withBreaks)));
  const line = (row) => {
    const properties = { className: "plain open", key: row, ariaLabel: `Open ${titleOf(row)}` };
    const open = element("button", properties, imageOf(row, 28) ?? swatchOf(row), element("span", {}, ...indexCell(row)));
    const onclick = () => {
      open.focus({ preventScroll: true });
      goTo(row);
    };
    return element("tr", { onclick }, element("td", {}, open), ...columns.map((column) => cell(column, row)));
  };
  const head = element("tr", {}, ...[indexColumn, ...columns].map(headOf));
  return element("table", {}, element("thead", { className: "roving" }, head), element("tbody", { className: "roving" }, ...rows.map(line)));
}

// Under a picture stands what it is sorted by, and a label that its neighbors doubt.
function pictureOf(row) {
  const sorted = state.sort?.column ?? (state.filters.has("finding") && state.leading);
  const lines = sorted ? withCompanions(sorted).map((column) => cellOf(column, row)) : [];
  if (lines.length === 3) lines[1] = lines[1] === lines[0] ? "" : `→ ${lines[1]}`;
  const properties = { className: "plain open", key: row, title: titleOf(row), onclick: () => goTo(row) };
  return element("button", properties,
    imageOf(row, 56) ?? element("span", {}, titleOf(row)),
    ...lines.map((line) => element("small", {}, line)));
}

function markPinned() {
  for (const button of byId("list").querySelectorAll(".open")) {
    button.ariaCurrent = Number(button.dataset.key) === state.pinned;
  }
}

function showList(changed) {
  const { rows } = state.selection;
  const listed = [...rows.subarray(0, state.nListed)];
  const scroller = byId("scroller");
  const { scrollTop, scrollLeft } = scroller;
  const list = state.hasPictures ? element("div", { className: "pictures roving" }, ...listed.map(pictureOf)) : tableOf(listed);
  refill(byId("list"), [listed.length ? list : quiet("No row passes all the filters. Remove a chip above.")]);
  markPinned();
  const more = byId("more");
  const isLast = listed.length === rows.length;
  if (isLast && document.activeElement === more) byId("list").querySelectorAll(".open")[state.nListed - PAGE_SIZE]?.focus();
  more.hidden = isLast;
  more.textContent = `Show more (${numberText(listed.length)} of ${numberText(rows.length)})`;
  const isAnother = changed.has("selection") || changed.has("hasPictures");
  scroller.scrollTo(changed.has("leading") ? 0 : scrollLeft, isAnother ? 0 : scrollTop);
}

watch(["selection", "nListed", "hasPictures", "leading", "color", "isDark"], showList);
watch(["pinned"], markPinned);
