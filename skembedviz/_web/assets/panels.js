// What stands beside the map: the key, a row's card, and the selection.

const PAGE_SIZE = 100; // rows of a selection that are listed at a time

function entry(swatch, label, count) {
  const number = count === undefined ? null : element("span", { className: "quiet" }, count.toLocaleString("en"));
  return element("div", { className: "entry" }, swatch, label, number);
}

function colorBar({ colors, ticks }) {
  const stop = (color, i) => `${color} ${(100 * i) / colors.length}% ${(100 * (i + 1)) / colors.length}%`;
  const background = `linear-gradient(to right, ${colors.map(stop).join(",")})`;
  const isCrowded = ticks.reduce((total, [, text]) => total + text.length + 2, 0) > 26;
  const marks = ticks.map(([place, text], i) => {
    const className = isCrowded && i % 2 ? "low" : "";
    return element("span", { className, style: { left: `${100 * place}%` } }, text);
  });
  return [
    element("div", { className: "bar", style: { background } }),
    element("div", { className: "ticks" }, ...marks),
  ];
}

function keyEntry(column, { name, color, codes, count }) {
  const swatch = element("button", { className: "swatch", own: color ?? "var(--rule)" });
  const label = element("button", { className: "plain label" }, shortened(name, 80));
  const line = entry(swatch, label, count);
  swatch.disabled = label.disabled = !codes.length;
  label.style.color = "inherit";
  if (codes.length) {
    swatch.title = swatch.ariaLabel = `Hide or show ${name}`;
    swatch.onclick = () => toggleClasses(codes);
    label.onclick = () => selectClasses(column, codes);
    line.classList.toggle("off", state.hidden.has(codes[0]));
  }
  return line;
}

function showKey() {
  const { column } = state;
  const mark = (kind, text, count) =>
    entry(element("span", { className: `swatch ${kind}` }), element("span", { className: "label" }, text), count);
  const parts = [
    column.name && element("h2", {}, column.name),
    data.meanings[column.name] && element("p", { className: "quiet" }, data.meanings[column.name]),
    ...column.notes.map((note) => element("p", { className: "quiet" }, note)),
    ...(column.scale ? colorBar(column.scale) : []),
    ...column.entries.map((each) => keyEntry(column, each)),
    nRows > data.sets[0].size && mark("added", "added rows", nRows - data.sets[0].size),
    data.novel.length && mark("novel", "unlike any fitted row", data.novel.length),
  ];
  byId("key").replaceChildren(...parts.filter(Boolean));
}

function showHelp() {
  const hint = "Point at a dot to see its row, and click to pin it. Click a name to select its rows, and a color in the key to hide them.";
  const meanings = Object.entries(data.meanings).map(([name, meaning]) =>
    element("p", { className: "quiet" }, element("b", {}, `${name}: `), meaning));
  byId("help").replaceChildren(element("p", { className: "quiet" }, hint), ...meanings);
}

function heading(title, onClose, ...buttons) {
  const close = element("button", { onclick: onClose, ariaLabel: "Close" }, "×");
  return element("div", { className: "heading" }, element("h2", {}, title), ...buttons, close);
}

function neighborEntry(row) {
  const label = data.columns[data.named];
  const about = data.texts.map(({ values }) => values[row]).find(Boolean) ?? (label ? cellOf(label, row) : "");
  const swatch = element("span", { className: "swatch", own: cssColor(state.column, row) });
  const text = element("span", { className: "label" }, shortened(about, 90), " ",
    element("span", { className: "quiet" }, titleOf(row)));
  const onclick = () => pin(row, true);
  return element("button", { className: "plain entry neighbor", onclick }, imageOf(row, 36) ?? swatch, text);
}

function showCard() {
  const row = state.pinned;
  byId("card").hidden = row < 0;
  if (row < 0) return;
  const href = data.links?.[row];
  const neighbors = data.neighbors ? neighborsOf(row) : [];
  const note = data.neighbors && !neighbors.length ? "None: this row is empty." : data.neighborNote;
  const parts = [
    heading(titleOf(row), () => pin(-1)),
    imageOf(row, 116),
    ...textsOf(row, Infinity),
    factsOf(row, data.columns.filter((column) => column.name)),
    href && element("a", { href, target: "_blank", rel: "noopener noreferrer" }, shortened(href, 40)),
    element("h2", {}, "Nearest in the input"),
    note && element("p", { className: "quiet" }, note),
    ...neighbors.map(neighborEntry),
  ];
  byId("card").replaceChildren(...parts.filter(Boolean));
}

function showTooltip(row, x, y) {
  const tooltip = byId("tooltip");
  tooltip.hidden = row < 0;
  if (row < 0) return;
  const columns = new Set([data.columns[data.named], state.column]);
  const facts = factsOf(row, [...columns].filter((column) => column?.name));
  const parts = [imageOf(row, 84), ...textsOf(row, 240), element("b", {}, titleOf(row)), facts];
  tooltip.replaceChildren(...parts.filter(Boolean));
  // It opens toward the middle of the map, and stays inside.
  const beside = (at, size, most) => Math.max(Math.min(at < most / 2 ? at + 16 : at - 16 - size, most - size), 0);
  tooltip.style.left = `${beside(x, tooltip.offsetWidth, byId("map").clientWidth)}px`;
  tooltip.style.top = `${beside(y, tooltip.offsetHeight, byId("map").clientHeight)}px`;
}

function classCounts(rows) {
  const column = state.column.codes && state.column.name ? state.column : data.columns[data.named];
  if (!column) return [];
  const groups = [...groupedBy(column, rows)];
  const lines = groups.slice(0, 8).map(([code, own]) => {
    const swatch = column === state.column && element("span", { className: "swatch", own: cssColor(column, own[0]) });
    return entry(swatch, element("span", { className: "label" }, shortened(column.names[code], 80)), own.length);
  });
  const nOthers = groups.slice(0, 8).reduce((left, [, own]) => left - own.length, rows.length);
  if (nOthers) lines.push(entry(null, element("span", { className: "label quiet" }, "others"), nOthers));
  return lines;
}

function tableOf(rows) {
  const columns = data.columns.filter((column) => column.name);
  const names = ["index", ...data.texts.map(({ name }) => name), ...columns.map(({ name }) => name)];
  const lines = rows.map((row) => element("tr", { onclick: () => pin(row, true) },
    element("td", {}, indexOf(row)),
    ...data.texts.map(({ values }) => element("td", { className: "long" }, shortened(values[row], 120))),
    ...columns.map((column) => element("td", { style: { whiteSpace: "nowrap" } }, shortened(cellOf(column, row), 40)))));
  const head = element("tr", {}, ...names.map((name) => element("th", {}, name)));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...lines));
}

function gridOf(rows) {
  const cell = (row) => element("button", { className: "plain", title: titleOf(row), onclick: () => pin(row, true) },
    imageOf(row, 44) ?? titleOf(row));
  return element("div", { className: "grid" }, ...rows.map(cell));
}

function download(rows) {
  const href = URL.createObjectURL(csvOf(rows));
  element("a", { href, download: "selection.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60e3);
}

function showSelection(nListed = PAGE_SIZE, asGrid = Boolean(data.images)) {
  const { selected } = state;
  byId("selection").hidden = !selected;
  byId("count").textContent = "";
  if (!selected) return;
  const rows = [];
  for (let row = 0; row < nRows; row++) if (selected[row]) rows.push(row);
  const title = byId("search").value.trim()
    ? counted(rows.length, "match", "matches")
    : `${counted(rows.length, "row")} selected`;
  byId("count").textContent = title;
  const listed = rows.slice(0, nListed);
  const button = (text, onclick) => element("button", { onclick }, text);
  const buttons = [
    data.images && button(asGrid ? "Table" : "Images", () => showSelection(nListed, !asGrid)),
    button("CSV", () => download(rows)),
  ];
  const parts = [
    heading(title, () => select(null), ...buttons),
    ...classCounts(rows),
    rows.length && element("div", { className: "rows" }, asGrid ? gridOf(listed) : tableOf(listed)),
    rows.length > nListed && button(`First ${nListed} shown. Show more`, () => showSelection(nListed + PAGE_SIZE, asGrid)),
  ];
  byId("selection").replaceChildren(...parts.filter(Boolean));
}
