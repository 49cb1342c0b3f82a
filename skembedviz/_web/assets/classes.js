// The lines of the key. Each counts its selected rows, and is a filter.

const FIRST_LISTED = 60; // classes
const MORE_LISTED = 500; // at each click on "and … more"

function keyLine({ swatch, name, count, isOn, isOff, key, onclick, title = "Only these rows" }) {
  const properties = { className: "plain label", key: `name ${key}`, dir: "auto", onclick, title, ariaPressed: Boolean(isOn) };
  const label = element("button", properties, ...breakable(shortened(name, 80)));
  const number = element("span", { className: "count" }, numberText(count));
  return element("div", { className: isOff ? "entry off" : "entry" }, swatch, label, number);
}

// Of many classes, those with the most rows under the other filters, so that the list
// stays as it is while its own lines are clicked.
function listedCodes(column) {
  const codes = codesOf(column);
  const most = state.nClasses.get(column) ?? FIRST_LISTED;
  if (codes.length <= FIRST_LISTED) return codes;
  const others = [...state.filters].filter(([id]) => id !== classFilterId(column)).map(([, filter]) => filter);
  const counts = countCodes(column, rowsPassing(others, null));
  const least = Math.max(counts.toSorted().at(-most) ?? 0, most > FIRST_LISTED ? 0 : 1);
  const larger = codes.filter((code) => counts[code] > least).sort((a, b) => counts[b] - counts[a]);
  return larger.concat(codes.filter((code) => counts[code] === least)).slice(0, most);
}

// With `codes`, the lines of those classes alone.
function classLines(column, codes) {
  const id = classFilterId(column);
  const isShown = state.filters.get(id)?.isShown ?? new Uint8Array(column.names.length + 1).fill(1);
  const counts = countCodes(column, state.selection.rows);
  const listed = codes ?? listedCodes(column);
  const nShown = codesOf(column).filter((code) => isShown[code]).length;
  const box = (name, key, checked, own, changed) => element("input", {
    type: "checkbox", className: "swatch", key: `box ${key}`, checked, own,
    title: `Show or hide ${name}`,
    // Not `onchange`, which a box that was just replaced would not get.
    onclick: () => setFilter(id, classFilter(column, changed())),
  });
  const lines = listed.map((code) => {
    const name = nameOfCode(column, code);
    const own = column === state.color ? cssColorOfClass(column, code) : null;
    const swatch = box(name, code, Boolean(isShown[code]), own, () => isShown.with(code, 1 - isShown[code]));
    const onclick = () => toggleOnly(column, code);
    const isOn = state.filters.has(id) && isShown[code] && nShown === 1;
    return keyLine({ swatch, name, count: counts[code], isOn, isOff: !isShown[code], key: code, onclick });
  });
  const nOthers = codesOf(column).length - listed.length;
  if (nOthers && !codes) {
    const name = `and ${numberText(nOthers)} more`;
    const isListed = new Set(listed);
    const checked = codesOf(column).some((code) => isShown[code] && !isListed.has(code));
    const swatch = box(name, "more", checked, null, () => isShown.map((own, code) => (isListed.has(code) ? own : !checked)));
    const count = listed.reduce((left, code) => left - counts[code], state.selection.rows.length);
    const onclick = () => update({ nClasses: new Map(state.nClasses).set(column, listed.length + MORE_LISTED) });
    lines.push(keyLine({ swatch, name, count, isOff: !checked, key: "more", onclick, title: "List them" }));
  }
  return lines;
}

// A line for some rows that are no class. `mark` is a filter with { id, name, className, color }.
function markLine(mark) {
  const { id, name, mask, className = "", color } = mark;
  const isOn = state.filters.get(id)?.mask === mask;
  return keyLine({
    swatch: element("span", { className: `swatch ${className}`, own: color === undefined ? null : cssColor(color) }),
    name, isOn, key: name,
    count: rowsIn(mask, state.selection.rows).length,
    onclick: () => setFilter(id, isOn ? null : mark),
  });
}

// The rows of a column of numbers that its bar does not show, or that a reader is after.
const marksOf = remembered((column) => {
  const tests = { missing: Number.isNaN, zero: (value) => value === 0, novel: (value) => value > 1 };
  return column.marks.map(({ kind, name, color }, place) => ({
    id: rangeFilterId(column), name, color, label: `${column.name}: ${name}`, mask: maskOfNumbers(column, tests[kind]),
    spec: ["mark", allColumns.indexOf(column), place],
  }));
});

const addedMarks = [
  nRows > nFitted && { id: "added", name: "added rows", className: "added", mask: new Uint8Array(nRows).fill(1, nFitted) },
  data.novel.length && { id: "novel", name: "unlike any fitted row", className: "novel", mask: isNovel },
].filter(Boolean).map((mark, place) => ({ ...mark, label: mark.name, spec: ["added", place] }));
