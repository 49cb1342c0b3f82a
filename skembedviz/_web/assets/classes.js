// The lines of the key. Each counts its selected rows, and is a filter.

const MAX_LISTED = 60; // classes

function keyLine({ swatch, name, count, isOn, isOff, key, onclick }) {
  const properties = { className: "plain label", key: `name ${key}`, dir: "auto", onclick, title: "Only these rows" };
  const label = onclick
    ? element("button", { ...properties, ariaPressed: Boolean(isOn) }, shortened(name, 80))
    : element("span", { className: "label" }, name);
  const number = element("span", { className: "count" }, numberText(count));
  return element("div", { className: isOff ? "entry off" : "entry" }, swatch, label, number);
}

// Of many classes, those with the most rows under the other filters, so that the list
// stays as it is while its own lines are clicked.
function listedCodes(column) {
  const codes = codesOf(column);
  if (codes.length <= MAX_LISTED) return codes;
  const others = [...state.filters].filter(([id]) => id !== classFilterId(column)).map(([, filter]) => filter);
  const counts = countCodes(column, rowsPassing(others, null));
  const least = Math.max(counts.toSorted().at(-MAX_LISTED), 1);
  const larger = codes.filter((code) => counts[code] > least).sort((a, b) => counts[b] - counts[a]);
  return larger.concat(codes.filter((code) => counts[code] === least)).slice(0, MAX_LISTED);
}

function classLines(column) {
  const id = classFilterId(column);
  const isShown = state.filters.get(id)?.isShown ?? new Uint8Array(column.names.length + 1).fill(1);
  const counts = countCodes(column, state.selection.rows);
  const listed = listedCodes(column);
  const nShown = codesOf(column).filter((code) => isShown[code]).length;
  const box = (name, key, checked, own, changed) => element("input", {
    type: "checkbox", className: "swatch", key: `box ${key}`, checked, own,
    title: `Show or hide ${name}`,
    onchange: () => setFilter(id, classFilter(column, changed())),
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
  if (nOthers) {
    const name = `and ${numberText(nOthers)} more`;
    const isListed = new Set(listed);
    const checked = codesOf(column).some((code) => isShown[code] && !isListed.has(code));
    const swatch = box(name, "more", checked, null, () => isShown.map((own, code) => (isListed.has(code) ? own : !checked)));
    const count = listed.reduce((left, code) => left - counts[code], state.selection.rows.length);
    lines.push(keyLine({ swatch, name, count, isOff: !checked }));
  }
  return lines;
}

// A line for some rows that are no class. `mark` is { id, name, label, mask, className, color }.
function markLine({ id, name, label = name, mask, className = "", color }) {
  const isOn = state.filters.get(id)?.mask === mask;
  return keyLine({
    swatch: element("span", { className: `swatch ${className}`, own: color === undefined ? null : cssColor(color) }),
    name, isOn, key: name,
    count: rowsIn(mask, state.selection.rows).length,
    onclick: () => setFilter(id, isOn ? null : { label, mask }),
  });
}

// The rows of a column of numbers that its bar does not show, or that a reader is after.
const marksOf = remembered((column) => {
  const tests = { missing: Number.isNaN, zero: (value) => value === 0, novel: (value) => value > 1 };
  return column.marks.map(({ kind, name, color }) => ({
    id: rangeFilterId(column), name, color, label: `${column.name}: ${name}`, mask: maskOfNumbers(column, tests[kind]),
  }));
});

const addedMarks = [
  nRows > nFitted && { id: "added", name: "added rows", className: "added", mask: new Uint8Array(nRows).fill(1, nFitted) },
  data.novel.length && { id: "novel", name: "unlike any fitted row", className: "novel", mask: isNovel },
].filter(Boolean);
