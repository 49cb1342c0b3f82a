// The columns of the table. Each holds one of three things for every row: `texts`;
// `codes` of its `names`, where the code after the last means missing; or `values`.

const MS_PER_DAY = 86400e3;

function positionColumn() {
  const values = new Float64Array(nRows);
  for (const { start, size } of data.sets) for (let i = 0; i < size; i++) values[start + i] = i;
  return { values, isNumber: true };
}

const indexColumn = { name: data.indexName, ...(data.index ?? positionColumn()) };
const textColumns = data.texts;
const colorColumns = data.columns; // one has no name if the map has no labels
const factColumns = [data.setColumn, ...colorColumns].filter((column) => column?.name);
const allColumns = [indexColumn, ...textColumns, ...factColumns];
const labelColumn = colorColumns[data.label];
const suggestedColumn = colorColumns[data.suggested];

function dateText(days) {
  const moment = new Date(Math.round(days * MS_PER_DAY)).toISOString();
  return moment.replace("T", " ").replace(/( 00:00:00)?\.000Z|Z/, "");
}

// A row's cell as text; empty if it is missing.
function cellOf(column, row, inFull = false) {
  if (column.texts) return column.texts[row];
  if (column.codes) return column.names[column.codes[row]] ?? "";
  const value = column.values[row];
  if (Number.isNaN(value)) return "";
  if (column.isDate) return dateText(value);
  if (column.worst) return value.toFixed(inFull ? 6 : 2);
  return String(inFull || Number.isInteger(value) ? value : Number(value.toPrecision(6)));
}

function titleOf(row) {
  const set = setOf(row);
  const position = String(row - set.start);
  const index = cellOf(indexColumn, row);
  return `${set.start ? `${set.name} ` : ""}row ${position}${index === position ? "" : ` (index ${index})`}`;
}

// For each row, the entry of `byCode` for its class; NaN for a row without one.
function byRow(column, byCode) {
  const values = new Float64Array(nRows);
  for (let row = 0; row < nRows; row++) values[row] = byCode[column.codes[row]] ?? NaN;
  return values;
}

// The number of each row, in a column that `isNumber`.
const numbersOf = remembered((column) => column.values ?? byRow(column, column.names.map(Number)));

// How many of these rows have each code.
function countCodes({ codes, names }, rows) {
  const counts = new Uint32Array(names.length + 1);
  for (let i = 0; i < rows.length; i++) counts[codes[rows[i]]]++;
  return counts;
}

// The mask of the rows whose code is one that `isWanted`.
function maskOfCodes({ codes }, isWanted) {
  const mask = new Uint8Array(nRows);
  for (let row = 0; row < nRows; row++) mask[row] = isWanted[codes[row]];
  return mask;
}
