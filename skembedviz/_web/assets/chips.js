// The count of the selected rows, and a chip for each thing that narrows them.

function chips() {
  const all = [...state.filters].map(([id, { label }]) => ({ label, remove: () => setFilter(id, null) }));
  if (state.keep !== null) {
    const order = state.sort ? ` by ${state.sort.column.name}, ${directionText(state.sort)}` : "";
    all.push({ label: `first ${numberText(state.keep)}${order}`, remove: () => update({ keep: null }) });
  }
  return all;
}

function showChips() {
  const { rows, isFiltered } = state.selection;
  const total = `${numberText(drawnRows.length)} ${drawnRows.length === 1 ? "row" : "rows"}`;
  byId("count").textContent = isFiltered ? `${numberText(rows.length)} of ${total}` : total;
  const own = chips().map(({ label, remove }, key) =>
    element("button", { className: "chip", key, onclick: remove, title: label, ariaLabel: `Remove ${label}` },
      element("span", {}, shortened(label, 70))));
  const hints = (state.filters.get("search")?.hints ?? []).map((query) =>
    element("button", { className: "hint", onclick: () => setFilter("search", searchFilter(query)) }, `try ${query}`));
  const problem = state.filters.get("search")?.problem;
  const advice = !isFiltered && quiet("Search, lasso, or click in the key. Filters combine.");
  refill(byId("chips"), [...own, ...hints, problem && element("p", { className: "alert" }, problem), advice]);
}

watch(["selection"], showChips);
