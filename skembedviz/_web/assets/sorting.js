// The rows in the order of a column. A sort is { column, isDescending }.

// Python ranks the texts and the names of classes; an empty text has the rank 0.
function sortKeysOf(column) {
  if (column.values) return column.values;
  if (column.codes) return byRow(column, column.ranks);
  const keys = new Float64Array(nRows);
  for (let row = 0; row < nRows; row++) keys[row] = column.ranks[row] || NaN;
  return keys;
}

// Each key as four 16-bit digits, the lowest first, whose order is that of the keys.
// What is missing comes last in either direction.
function digitsOf(keys, isDescending) {
  const floats = new Float64Array(keys.length);
  const words = new Uint32Array(floats.buffer);
  for (let row = 0; row < keys.length; row++) {
    floats[row] = (isDescending ? -keys[row] : keys[row]) + 0; // which makes 0 of -0
    const low = 2 * row, high = low + 1;
    if (Number.isNaN(keys[row])) {
      words[low] = 0;
      words[high] = 0xffffffff;
    } else if (floats[row] < 0) { // negated as one 64-bit integer
      words[high] = ~words[high] + (words[low] === 0 ? 1 : 0);
      words[low] = -words[low];
    } else {
      words[high] |= 0x80000000;
    }
  }
  return new Uint16Array(floats.buffer);
}

// A stable sort of `rows` by `digits[stride * row + offset]`, which is below `base`.
function countingSort(rows, digits, base, stride = 1, offset = 0) {
  const own = new Uint16Array(rows.length);
  const starts = new Uint32Array(base + 1);
  for (let i = 0; i < rows.length; i++) {
    own[i] = digits[stride * rows[i] + offset];
    starts[own[i] + 1]++;
  }
  if (starts[own[0] + 1] === rows.length) return rows;
  for (let digit = 1; digit < base; digit++) starts[digit] += starts[digit - 1];
  const sorted = new Uint32Array(rows.length);
  for (let i = 0; i < rows.length; i++) sorted[starts[own[i]]++] = rows[i];
  return sorted;
}

// A radix sort, for sorting a million rows by comparison takes over a second.
const rowsSortedBy = remembered(({ column, isDescending }) => {
  const digits = digitsOf(sortKeysOf(column), isDescending);
  let rows = drawnRows;
  for (let place = 0; place < 4; place++) rows = countingSort(rows, digits, 2 ** 16, 4, place);
  return rows;
});

// The order that a column is first sorted in: a score has its worst rows first.
function firstSortOf(column) {
  return { column, isDescending: column.worst === "high" };
}

function directionText({ column, isDescending }) {
  if (column.worst) return isDescending === (column.worst === "high") ? "worst first" : "best first";
  if (column.isDate) return isDescending ? "latest first" : "earliest first";
  if (column.isNumber) return isDescending ? "highest first" : "lowest first";
  return isDescending ? "descending" : "ascending";
}
