// Ranges of numbers and of dates, as a reader types them.

const DATE = /^(\d{4})(?:-(\d\d?)(?:-(\d\d?)(?:[ T](\d\d?)(?::(\d\d)(?::(\d\d))?)?)?)?)?$/i;
const HALF_A_MS = 0.5 / MS_PER_DAY;

function daysOf([year, month = 1, day = 1, hour = 0, minute = 0, second = 0]) {
  const moment = new Date(Date.UTC(2000, 0, 1));
  moment.setUTCFullYear(year, month - 1, day);
  return moment.setUTCHours(hour, minute, second) / MS_PER_DAY;
}

// The least and the greatest value that a text stands for: "2024-03" is all of March.
// Null if it is no value of this column.
function spanOf(column, text) {
  if (column.isDate) {
    const parts = text.match(DATE)?.slice(1).filter(Boolean).map(Number);
    if (!parts) return null;
    const start = daysOf(parts);
    const exists = new Date(start * MS_PER_DAY).getUTCMonth() + 1 === (parts[1] ?? 1);
    const end = daysOf([...parts.slice(0, -1), parts.at(-1) + 1]);
    return exists ? [start - HALF_A_MS, end - HALF_A_MS] : null;
  }
  const plain = /^[-−]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(text) ? text.replaceAll(",", "") : text;
  const number = text.trim() ? Number(plain.replace("−", "-")) : NaN;
  if (Number.isNaN(number)) return null;
  // A column of 32-bit numbers holds 0.3 as a slightly larger one.
  const value = column.values instanceof Float32Array ? Math.fround(number) : number;
  return [value, value];
}

function maskOfNumbers(column, test) {
  const values = numbersOf(column);
  const mask = new Uint8Array(nRows);
  for (let row = 0; row < nRows; row++) mask[row] = test(values[row]) ? 1 : 0;
  return mask;
}

// The values from `low` to `high`, which are texts; an empty one leaves its end open.
function boundsOf(column, low, high) {
  return [low ? spanOf(column, low)?.[0] : -Infinity, high ? spanOf(column, high)?.[1] : Infinity];
}

function maskOfRange(column, low, high) {
  const [least, most] = boundsOf(column, low, high);
  return maskOfNumbers(column, (value) => value >= least && value <= most);
}

// The two ends of "2..5", "2-5" or "2 to 5"; null if the text is no range.
function endsOf(column, text) {
  for (const { index, 0: sign } of text.matchAll(/\.\.|–|-|to/g)) {
    const ends = [text.slice(0, index).trim(), text.slice(index + sign.length).trim()];
    const isValid = (end) => (end ? spanOf(column, end) : sign === "..");
    if (ends.every(isValid) && ends.some(Boolean)) return ends;
  }
  return null;
}

// The test of a value for a sign such as ">=" and a text such as "5", or for no sign and
// a range. Null if the text is neither.
function comparisonOf(column, sign, text) {
  const span = spanOf(column, text);
  if (!span) {
    const ends = /[<>]/.test(sign) ? null : endsOf(column, text);
    if (!ends) return null;
    const [least, most] = boundsOf(column, ...ends);
    const [low, high] = least <= most ? [least, most] : boundsOf(column, ...ends.reverse());
    return (value) => value >= low && value <= high;
  }
  const [least, most] = span;
  const tests = {
    "<": (value) => value < least,
    "<=": (value) => value <= most,
    ">": (value) => value > most,
    ">=": (value) => value >= least,
  };
  return tests[sign] ?? ((value) => value >= least && value <= most);
}

// A value as text, with no more digits than it takes to tell it from one `step` away.
function roundedText(column, value, step) {
  if (column.isDate) {
    const unit = step >= 0.1 ? 1 : 1 / 86400;
    return dateText(Math.round(value / unit) * unit);
  }
  const unit = 10 ** Math.round(Math.log10(step));
  return String(unit ? Number((Math.round(value / unit) * unit).toPrecision(15)) : value);
}
