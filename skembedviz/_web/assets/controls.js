// The buttons, fields and menus that stay where they are.

// Fill a menu with [text, choice] pairs. Returns the function that shows one as chosen.
function menu(id, items, onChoice) {
  const select = byId(id);
  select.append(...items.map(([text], value) => element("option", { value }, shortened(text, 60))));
  select.onchange = () => onChoice(items[select.value][1]);
  return (choice) => (select.value = items.findIndex(([, own]) => own === choice));
}

const itemsOf = (columns) => columns.map((column) => [column.name || "none", column]);
const classColumns = colorColumns.filter((column) => column.codes && column.name);
const filterColumns = [...factColumns, ...(indexColumn.values ? [indexColumn] : [])];

const showMap = menu("which", itemsOf(data.maps), (map) => update({ map, camera: initialState().camera }));
const showColor = menu("color", itemsOf(colorColumns), colorBy);
const showNaming = menu("naming", [["auto", "auto"], ...itemsOf(classColumns), ["none", null]], (naming) => update({ naming }));
const showOpening = menu("opening", [["Filter by…", null], ...itemsOf(filterColumns)], (column) => {
  showOpening(null);
  if (column) update({ opened: [...new Set([column, ...state.opened])], tab: "key" });
});
const showSort = menu("sort", [["Sort by…", null], ...itemsOf(allColumns)], (column) => {
  update({ sort: column && firstSortOf(column), leading: column });
});

byId("which").parentElement.hidden = data.maps.length < 2;
byId("color").parentElement.hidden = colorColumns.length < 2;
byId("naming").parentElement.hidden = !classColumns.length;
byId("layout").hidden = !data.images;
byId("search").maxLength = MAX_QUERY;
byId("search").placeholder = textColumns.length ? "Search the texts" : "Search classes or index";

byId("search").oninput = (event) => setFilter("search", searchFilter(event.target.value), { tab: "rows" });
byId("lasso").onclick = () => update({ isLassoing: !state.isLassoing });
byId("reset").onclick = () => update(initialState());
byId("zoom-in").onclick = () => zoomBy(ZOOM_STEP);
byId("zoom-out").onclick = () => zoomBy(1 / ZOOM_STEP);
byId("whole").onclick = showWholeMap;
byId("direction").onclick = () => update({ sort: { ...state.sort, isDescending: !state.sort.isDescending } });
byId("layout").onclick = () => update({ hasPictures: !state.hasPictures });
byId("more").onclick = () => update({ nListed: state.nListed + PAGE_SIZE });
byId("csv").onclick = downloadSelection;
byId("keep").oninput = ({ target }) => {
  if (target.reportValidity()) update({ keep: target.value ? target.valueAsNumber : null });
};
for (const tab of byId("tabs").children) tab.onclick = () => update({ tab: tab.value });

watch(["map"], () => {
  showMap(state.map);
  byId("caption").textContent = data.caption;
});
watch(["color"], () => showColor(state.color));
watch(["naming"], () => showNaming(state.naming));
watch(["keep"], () => (byId("keep").value = state.keep ?? ""));
watch(["hasPictures"], () => (byId("layout").textContent = state.hasPictures ? "Table" : "Pictures"));

watch(["filters"], () => {
  const query = state.filters.get("search")?.query ?? "";
  const search = byId("search");
  const isUnfinished = document.activeElement === search && !query && !clausesOf(search.value).length;
  if (search.value !== query && !isUnfinished) search.value = query;
});

watch(["sort", "filters"], () => {
  byId("sort").options[0].text = state.filters.has("finding") ? "Clearest first" : "Sort by…";
  showSort(state.sort?.column ?? null);
  byId("direction").hidden = !state.sort;
  byId("direction").textContent = state.sort ? directionText(state.sort) : "";
});

watch(["isLassoing"], () => {
  byId("lasso").ariaPressed = state.isLassoing;
  surface.classList.toggle("lassoing", state.isLassoing);
});

watch(["tab", "pinned", "selection"], () => {
  const focused = document.activeElement;
  document.body.dataset.tab = state.tab;
  for (const tab of byId("tabs").children) tab.ariaPressed = tab.value === state.tab;
  const about = state.selection.isFiltered ? "Summary" : "About";
  byId("tabs").querySelector("[value=detail]").textContent = state.pinned < 0 ? about : "Card";
  // On a small screen, the panel that had the focus may just have gone.
  if (!focused.checkVisibility()) byId(state.tab === "rows" ? "scroller" : state.tab).focus({ preventScroll: true });
});
