// What sets the selected rows apart from the others: words, classes and columns.

const N_CLASSES = 3; // that are listed of a column
const FEW_ROWS = 20; // among fewer, something always stands out

// The labels, or else the regions; and the sets.
const summedColumns = [labelColumn ?? ourColumn("region"), data.setColumn, ourColumn("set")].filter(Boolean);
const comparedColumns = colorColumns.filter((column) => column.compared && column !== labelColumn);
const isTelling = ({ size }) => Math.abs(size) >= rules.smallEffect;

function effectLines(title, kind, effects) {
  const lines = effects.map(({ name, figures, note }) => element("li", {},
    element("b", { dir: "auto" }, ...breakable(shortened(name, 80))), ` ${figures}`, note && element("small", {}, note)));
  return lines.length > 0 && element("div", { className: kind }, element("h3", {}, title), element("ul", {}, ...lines));
}

function largestClasses(column, rows) {
  const counts = countCodes(column, rows);
  const codes = codesOf(column).filter((code) => counts[code]).sort((a, b) => counts[b] - counts[a]).slice(0, N_CLASSES);
  return classEffects(column, codes, rows, (code) => nameOfCode(column, code));
}

// Without those that random rows would show too. The largest of k standard normal numbers
// is seldom over the root of 2 log(20 k).
function largestEffects(rows) {
  const effects = comparedColumns.flatMap((column) => columnEffects(column, rows));
  const chance = Math.sqrt(2 * Math.log(20 * effects.length) * (1 / rows.length + 1 / (nRows - rows.length)));
  return effects
    .filter((effect) => isTelling(effect) && Math.abs(effect.size) > chance)
    .filter(({ column, size }) => !(column && isAgainstMedians(column, size)))
    .sort((a, b) => Math.abs(b.size) - Math.abs(a.size) || 0)
    .slice(0, rules.nEffects);
}

// What was compared, and what could not be.
function scopeNotes(n, hasEffects) {
  const names = comparedColumns.slice(0, 4).map(({ name }) => shortened(name, 24)).join(", ");
  const columns = comparedColumns.length > 4 ? `${numberText(comparedColumns.length)} columns` : names;
  const compared = [terms && "the words", ...summedColumns.map(({ name }) => name), columns].filter(Boolean);
  const { missingInputs } = data.summary;
  return [
    !hasEffects && (terms || columns) && `No ${[terms && "word", columns && "column"].filter(Boolean).join(" or ")} stands out.`,
    n < FEW_ROWS && hasEffects && "Among so few rows, such differences may be chance.",
    compared.length ? `Compared: ${compared.join(", ")}.` : "There is nothing to compare them by.",
    missingInputs && `This page does not hold ${missingInputs}.`,
    textColumns.length && !terms && "Words are counted only in the texts of up to 100,000 rows.",
  ].filter(Boolean);
}

function summaryOf(rows) {
  const n = rows.length;
  if (!n) return [quiet("No row is selected.")];
  if (n === drawnRows.length) return [quiet("All rows are selected, so there are no others to compare them with.")];
  const words = terms ? tellingWords(rows).map(({ word, count, total }) => shareEffect(word, count, total, n)).filter(isTelling) : [];
  const columns = largestEffects(rows);
  return [
    element("h2", {}, n > 1 ? `What sets these ${numberText(n)} rows apart` : "What sets this row apart"),
    effectLines("Distinctive words", "words", words),
    effectLines("Columns", "columns", columns),
    ...summedColumns.map((column) => effectLines(`Most common in ${column.name}`, "classes", largestClasses(column, rows))),
    columns.some(({ note }) => note) && quiet("d is the difference of the means, in standard deviations."),
    quiet(scopeNotes(n, words.length + columns.length > 0).join(" ")),
  ];
}

watch(["selection"], () => refill(byId("summary"), state.selection.isFiltered ? summaryOf(state.selection.rows) : []));
