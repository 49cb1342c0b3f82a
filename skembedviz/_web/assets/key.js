// The key: the column that gives the colors, and any others that were opened to filter by.

// A list whose lines are made anew at each change.
function listControl(linesOf) {
  const list = element("div", { className: "entries roving" });
  return { element: list, refresh: () => refill(list, linesOf()) };
}

function closeColumn(column) {
  const ids = [classFilterId(column), rangeFilterId(column)];
  const filters = new Map([...state.filters].filter(([id]) => !ids.includes(id)));
  update({ filters, opened: state.opened.filter((other) => other !== column) });
}

// It is made once, so that a field which is being typed in stays.
const partOfKey = remembered((column) => {
  const close = element("button", { className: "close", ariaLabel: `Close ${column.name}`, onclick: () => closeColumn(column) }, "×");
  const controls = [
    column.scale && barControl(column),
    listControl(() => (column.codes ? classLines(column) : (column.marks ? marksOf(column).map(markLine) : []))),
    column.isNumber && endsControl(column),
  ].filter(Boolean);
  const section = element("section", {},
    element("div", { className: "heading" }, element("h2", {}, column.name), close),
    ...(column.notes ?? []).map((note) => quiet(note)),
    ...controls.map((control) => control.element));
  const refresh = () => {
    close.hidden = column === state.color;
    for (const control of controls) control.refresh();
  };
  return { element: section, refresh };
});

const addedPart = listControl(() => addedMarks.map(markLine));

// The names of a closer view, which are of another column than the colors.
function finerNamesPart() {
  const heading = element("h2");
  const list = listControl(() => (state.finerNames ? classLines(state.finerNames.column, state.finerNames.codes) : []));
  const section = element("section", {}, heading, list.element);
  const refresh = () => {
    section.hidden = !state.finerNames;
    heading.textContent = state.finerNames ? `${state.finerNames.column.name}: the names in view` : "";
    list.refresh();
  };
  return { element: section, refresh };
}

const finerPart = finerNamesPart();

function showKey(changed) {
  const columns = [...new Set([...state.opened, state.color])].filter((column) => column.name);
  const parts = [addedPart, finerPart, ...columns.map(partOfKey)];
  if (changed.has("color") || changed.has("opened")) {
    refill(byId("key-parts"), parts.map((part) => part.element));
    byId("key").scrollTop = 0;
  }
  for (const part of parts) part.refresh();
  if (changed.has("color") && state.opened.length) parts.at(-1).element.scrollIntoView({ block: "nearest" });
}

watch(["color", "opened", "nClasses", "selection", "isDark"], showKey);
watch(["finerNames"], finerPart.refresh);
