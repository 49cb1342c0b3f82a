// The columns of the table. Each holds one of three things for every row: `texts`;
// `codes` of its `names`, where the code after the last means missing; or `values`.

const MS_PER_DAY = 86400e3;

function positionColumn() {
  const values = new Float64Array(nRows);
  for (const { start, size } of data.parts) for (let i = 0; i < size; i++) values[start + i] = i;
  return { values, isNumber: true };
}

const indexColumn = { name: data.indexName, ...(data.index ?? positionColumn()) };
const textColumns = data.texts;
const colorColumns = data.columns; // one has no name if the map has no labels
const columnFor = (role) => colorColumns[data.roles[role]];
const ourColumn = (name) => colorColumns.find(({ ours }) => ours === name);
const labelColumn = columnFor("label");
const suggestedColumn = columnFor("suggested");
// The user's columns come before ours.
const factColumns = [data.setColumn, ...colorColumns.filter(({ ours }) => !ours), ...colorColumns.filter(({ ours }) => ours)]
  .filter((column) => column?.name);
const allColumns = [indexColumn, ...textColumns, ...factColumns];

function dateText(days) {
  const moment = new Date(Math.round(days * MS_PER_DAY)).toISOString();
  return moment.replace("T", " ").replace(/( 00:00:00)?\.000Z|Z/, "");
}

// A 32-bit 0.3 would otherwise read 0.30000001192092896.
function shortestSingle(value) {
  let digits = 1;
  while (Math.fround(value.toPrecision(digits)) !== value) digits++;
  return Number(value.toPrecision(digits));
}

// A row's cell as text; empty if it is missing. Only our own numbers are rounded.
function cellOf(column, row, inFull = false) {
  if (column.texts) return column.texts[row];
  if (column.codes) return column.names[column.codes[row]] ?? "";
  const value = column.values[row];
  if (Number.isNaN(value)) return "";
  if (column.isDate) return dateText(value);
  if (column.worst) return value.toFixed(inFull ? 6 : 2);
  if (inFull) return String(value);
  if (column.ours === "copy_of") return titleOf(value);
  if (column.ours) return String(Number(value.toPrecision(3)));
  const isSingle = column.values instanceof Float32Array && !Number.isInteger(value) && String(value).length > 14;
  return String(isSingle ? shortestSingle(value) : value);
}

function titleOf(row) {
  const part = partOf(row);
  const position = String(row - part.start);
  const index = cellOf(indexColumn, row);
  return `${part.name && `${part.name} `}row ${position}${index === position ? "" : ` (index ${index})`}`;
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
