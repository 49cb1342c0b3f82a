// By how much the selected rows differ from all others, as `describe` measures it. An
// effect is { name, size, figures }, and its size is Cohen's d.

// A number to so many decimals, with a tie to the even digit, as Python writes it.
function fixed(value, digits) {
  const exact = value.toFixed(digits + 20);
  const isTieAtEven = /[02468]\.?50{19}$/.test(exact);
  return isTieAtEven ? exact.slice(0, -20).replace(/\.$/, "") : value.toFixed(digits);
}

// A share, which is 0% or 100% only if it truly is.
function percent(share) {
  if (share % 1 && (share < 0.01 || share > 0.99)) return share < 0.01 ? "<1%" : ">99%";
  return `${fixed(100 * share, 0)}%`;
}

// Each side is { n, sum, squares }.
function cohensD(own, rest) {
  const gap = own.sum / own.n - rest.sum / rest.n;
  const scatter = own.squares - own.sum ** 2 / own.n + rest.squares - rest.sum ** 2 / rest.n;
  const isRounding = scatter <= 1e-12 * (own.squares + rest.squares);
  return gap / Math.sqrt((isRounding ? 0 : scatter) / (own.n + rest.n - 2)) || 0;
}

// Of something that `count` of the `n` selected rows have, and `total` of all rows.
function shareEffect(name, count, total, n) {
  const sides = [[count, n], [total - count, nRows - n]];
  const size = cohensD(...sides.map(([sum, n]) => ({ n, sum, squares: sum })));
  const [own, elsewhere] = sides.map(([sum, n]) => percent(sum / n));
  return { name, size, figures: `${own}, ${elsewhere} elsewhere` };
}

const everyRow = drawnRows.length === nRows ? drawnRows : Uint32Array.from(isDrawn.keys());
const allCountsOf = remembered((column) => countCodes(column, everyRow));

// For each of these codes of a column. Its name is what `nameOf` makes of the code.
function classEffects(column, codes, rows, nameOf) {
  const counts = countCodes(column, rows);
  return codes.map((code) => shareEffect(nameOf(code), counts[code], allCountsOf(column)[code], rows.length));
}

// The values are taken from the first known one, so that their squares do not cancel.
function momentsOf(values, rows, origin) {
  let n = 0, sum = 0, squares = 0, nMissing = 0;
  for (let i = 0; i < rows.length; i++) {
    const value = values[rows[i]] - origin;
    if (Number.isFinite(value)) {
      n++;
      sum += value;
      squares += value * value;
    } else if (Number.isNaN(value)) nMissing++;
  }
  return { n, sum, squares, nMissing };
}

const allMomentsOf = remembered((column) => {
  const origin = numbersOf(column).find(Number.isFinite) ?? 0;
  return { origin, ...momentsOf(numbersOf(column), everyRow, origin) };
});

// Of at most about 1,000 of these rows, evenly spread, that have a value.
function roughMedian(values, rows, isCounted = () => true) {
  const known = [];
  for (let i = 0; i < rows.length; i += Math.ceil(rows.length / 1000)) {
    if (isCounted(rows[i]) && Number.isFinite(values[rows[i]])) known.push(values[rows[i]]);
  }
  return known.sort((a, b) => a - b)[known.length >> 1];
}

// Whether a wild value, and not most rows, makes the selected ones high or low.
function isAgainstMedians(column, size) {
  const { rows, mask } = state.selection;
  const values = numbersOf(column);
  return size * (roughMedian(values, rows) - roughMedian(values, everyRow, (row) => !mask[row])) < 0;
}

function quantityEffect(column, own) {
  const all = allMomentsOf(column);
  const rest = { n: all.n - own.n, sum: all.sum - own.sum, squares: all.squares - own.squares };
  const size = cohensD(own, rest);
  const d = Number.isFinite(size) ? fixed(Math.abs(size), 1) : "inf";
  const means = [own, rest].map(({ n, sum }) => all.origin + sum / n);
  // Three digits, or as many more as tell the two means apart.
  const digits = clamp(Math.ceil(Math.log10(Math.abs(means[0] / (means[0] - means[1])))) + 2 || 3, 3, 15);
  const [mean, elsewhere] = means.map((value) => Number(value.toPrecision(digits)));
  const figures = `(d=${size > 0 ? "+" : "-"}${d})`;
  return { name: `${column.name} ${size > 0 ? "high" : "low"}`, size, figures, column, note: `mean ${mean}, ${elsewhere} elsewhere` };
}

// Those of a column of `data`: its categories, its missing values and its numbers.
function columnEffects(column, rows) {
  const { isQuantity, categories } = column.compared;
  const missing = `${column.name} missing`;
  const effects = [];
  if (column.codes) {
    const hasMissing = allCountsOf(column)[column.names.length] > 1;
    const codes = hasMissing ? [...categories, column.names.length] : categories;
    effects.push(...classEffects(column, codes, rows, (code) => (code < column.names.length ? `${column.name}=${column.names[code]}` : missing)));
  }
  const own = (column.values || (isQuantity && column.isNumber)) && momentsOf(numbersOf(column), rows, allMomentsOf(column).origin);
  if (column.values && allMomentsOf(column).nMissing > 1) effects.push(shareEffect(missing, own.nMissing, allMomentsOf(column).nMissing, rows.length));
  // That a category is rare here only repeats that another is common.
  const common = effects.filter(({ size }) => size > 0);
  return own && isQuantity ? [...common, quantityEffect(column, own)] : common;
}
