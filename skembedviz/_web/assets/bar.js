// The bar of a column of numbers, under a histogram of the selected rows. Dragging
// along it, or typing the ends, makes a range.

const N_BINS = 32;
const LEAST_BAR_WIDTH = 230; // pixels, in any layout

// `scale.edges` holds the values at even steps along the bar.
function valueAlong({ edges }, share) {
  const at = clamp(share, 0, 1) * (edges.length - 1);
  const step = Math.min(Math.floor(at), edges.length - 2);
  return edges[step] + (at - step) * (edges[step + 1] - edges[step]);
}

function shareOfBar({ edges }, value) {
  const next = edges.findIndex((edge) => edge > value);
  if (next <= 0) return next < 0 ? 1 : 0;
  return (next - 1 + (value - edges[next - 1]) / (edges[next] - edges[next - 1])) / (edges.length - 1);
}

// The bin of each row; N_BINS for one that the bar does not show.
const binsOf = remembered(({ values, scale, marks }) => {
  const lows = Float64Array.from({ length: N_BINS }, (_, bin) => valueAlong(scale, bin / N_BINS));
  const hasZeroApart = marks.some((mark) => mark.kind === "zero");
  const bins = new Uint8Array(nRows);
  for (let row = 0; row < nRows; row++) {
    const value = values[row];
    let bin = 0;
    for (let step = N_BINS / 2; step >= 1; step >>= 1) bin += step * Number(lows[bin + step] <= value);
    bins[row] = Number.isNaN(value) || (hasZeroApart && value === 0) ? N_BINS : bin;
  }
  return bins;
});

function histogramOf(column) {
  const counts = countCodes({ codes: binsOf(column), names: Array(N_BINS) }, state.selection.rows).subarray(0, N_BINS);
  const most = Math.max(...counts);
  return [...counts].map((count) => element("span", { style: { height: count ? `${8 + (92 * count) / most}%` : 0 } }));
}

const textRuler = document.createElement("canvas").getContext("2d");

// As many ticks as have room: words such as "chance" first, then the ends, then the rest.
function ticksOf({ ticks }) {
  textRuler.font = "12px system-ui, sans-serif";
  const isWord = ([, text]) => !/\d/.test(text);
  const kept = [];
  for (const tick of new Set([...ticks.filter(isWord), ticks[0], ticks.at(-1), ...ticks].filter(Boolean))) {
    const [share, text] = tick;
    const half = (textRuler.measureText(text).width / 2 + 4) / LEAST_BAR_WIDTH;
    const middle = clamp(share, half - 0.05, 1.05 - half); // no text leaves the panel
    if (kept.every((other) => Math.abs(other.middle - middle) >= other.half + half)) kept.push({ share, middle, half, text });
  }
  return kept.sort((a, b) => a.share - b.share).flatMap(({ share, middle, text }) => [
    element("i", { style: { left: `${100 * share}%` } }),
    element("span", { style: { left: `${100 * middle}%` } }, text),
  ]);
}

// Returns its element, and the function that brings that up to date.
function barControl(column) {
  const { scale } = column;
  const histogram = element("div", { className: "histogram" });
  const ramp = element("div", { className: "ramp" });
  const brush = element("div", { className: "brush" });
  const bar = element("div", { className: "bar", title: "Drag to keep a range" }, histogram, ramp, brush);
  const showBrush = (from, to) => Object.assign(brush.style, { left: `${100 * from}%`, right: `${100 - 100 * to}%` });
  const shareAt = (event) => clamp((event.clientX - bar.getBoundingClientRect().left) / bar.clientWidth, 0, 1);
  // An end of the bar leaves the range open, for it also stands for all beyond it.
  const textAt = (share) => {
    const step = valueAlong(scale, share + 0.005) - valueAlong(scale, share - 0.005);
    return share < 0.01 || share > 0.99 ? "" : roundedText(column, valueAlong(scale, share), step);
  };
  const refresh = () => {
    const stop = (color, i) => `${cssColor(color)} ${(100 * i) / scale.colors.length}% ${(100 * (i + 1)) / scale.colors.length}%`;
    ramp.style.background = column === state.color ? `linear-gradient(to right, ${scale.colors.map(stop)})` : "";
    histogram.replaceChildren(...histogramOf(column));
    const { low, high } = state.filters.get(rangeFilterId(column)) ?? {};
    brush.hidden = !low && !high;
    showBrush(...boundsOf(column, low, high).map((value) => shareOfBar(scale, value)));
  };

  let start = null;
  const endsAt = (event) => [Math.min(start, shareAt(event)), Math.max(start, shareAt(event))];
  bar.onpointerdown = (event) => {
    start = shareAt(event);
    bar.setPointerCapture(event.pointerId);
  };
  bar.onpointermove = (event) => {
    if (start === null) return;
    brush.hidden = false;
    showBrush(...endsAt(event));
  };
  bar.onpointerup = (event) => {
    if (start === null) return;
    const [from, to] = endsAt(event);
    start = null;
    if (to - from > 0.015) setFilter(rangeFilterId(column), rangeFilter(column, textAt(from), textAt(to)));
    else refresh();
  };
  bar.onpointercancel = () => {
    start = null;
    refresh();
  };
  return { element: element("div", {}, bar, element("div", { className: "ticks" }, ...ticksOf(scale))), refresh };
}

function dropEdit(input) {
  input.value = input.defaultValue;
  input.setCustomValidity("");
}

// A field is left as a button goes down, but its edit redraws the page, and a button that
// is replaced by then gets no click. So the edit waits for that click to be on its way.
let waitingEdits = null; // a list while a button is down

function applyEdits() {
  const edits = waitingEdits ?? [];
  waitingEdits = null;
  for (const apply of edits) apply();
}

addEventListener("mousedown", ({ target }) => (waitingEdits = target.closest("button, .swatch, tr") ? [] : null), true);
addEventListener("click", applyEdits, true);
addEventListener("mouseup", () => setTimeout(applyEdits), true);

// The two ends of a range, to be typed. Returns what `barControl` does.
function endsControl(column) {
  const id = rangeFilterId(column);
  const apply = () => {
    for (const input of inputs) {
      const isValid = !input.value.trim() || spanOf(column, input.value.trim());
      input.setCustomValidity(isValid ? "" : `Type ${column.isDate ? "a date, such as 2024-03-31" : "a number, such as 0.5"}.`);
      if (!isValid) return input.reportValidity();
    }
    const isEdited = inputs.some((input) => input.value !== input.defaultValue);
    if (isEdited) setFilter(id, rangeFilter(column, ...inputs.map((input) => input.value.trim())));
  };
  const inputs = ["from", "to"].map((end) => element("input", {
    className: end, placeholder: column.isDate ? "yyyy-mm-dd" : "any", ariaLabel: `${column.name} ${end}`,
    maxLength: MAX_QUERY, onchange: () => (waitingEdits ? waitingEdits.push(apply) : apply()),
  }));
  const refresh = () => {
    const { low = "", high = "" } = state.filters.get(id) ?? {};
    [inputs[0].defaultValue, inputs[1].defaultValue] = [low, high];
    inputs.forEach(dropEdit);
  };
  return { element: element("div", { className: "ends" }, "from", inputs[0], "to", inputs[1]), refresh };
}
