// The rows of the page, unpacked from the manifest that Python wrote.

const ARRAYS = {
  uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array,
  float32: Float32Array, float64: Float64Array,
};

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

// Replace each packed array or list of strings inside `value` by its contents.
async function unpack(value) {
  if (value === null || typeof value !== "object") return value;
  if ("packed" in value) {
    const stream = new Blob([bytesOf(value.packed)]).stream();
    const response = new Response(stream.pipeThrough(new DecompressionStream("deflate")));
    if (value.type === "json") return response.json();
    return new ARRAYS[value.type](await response.arrayBuffer());
  }
  for (const key of Object.keys(value)) value[key] = await unpack(value[key]);
  return value;
}

const data = await unpack(JSON.parse(document.getElementById("manifest").textContent));
const nRows = data.x.length;
const NO_ROW = 2 ** 32 - 1;

// The map's own rows come first, and then each set that was added to it.
function setOf(row) {
  return data.sets.findLast((set) => set.start <= row);
}

function indexOf(row) {
  return data.index ? data.index[row] : String(row - setOf(row).start);
}

function titleOf(row) {
  const set = setOf(row);
  const position = String(row - set.start);
  const index = indexOf(row) === position ? "" : ` (index ${indexOf(row)})`;
  return `${set.start ? set.name + " " : ""}row ${position}${index}`;
}

// A row's value in a column, as text; empty if it is missing.
function cellOf(column, row, inFull = false) {
  if (column.codes) return column.names[column.codes[row]] ?? "";
  const value = column.values[row];
  if (Number.isNaN(value)) return "";
  if (column.isDate) {
    const moment = new Date(Math.round(value * 86400e3)).toISOString();
    return moment.replace("T", " ").replace(/( 00:00:00)?\.000Z|Z/, "");
  }
  if (Number.isInteger(value)) return String(value);
  if (column.isScore) return value.toFixed(inFull ? 6 : 2);
  return String(inFull ? value : Number(value.toPrecision(6)));
}

function neighborsOf(row) {
  const { rows, k } = data.neighbors;
  return [...rows.subarray(row * k, (row + 1) * k)].filter((other) => other !== NO_ROW);
}

function cssColor(column, row) {
  return `#${column.palette[column.colors[row]].toString(16).padStart(6, "0")}`;
}

// A mask of the rows with a text, a label or an index that holds `query`.
const fold = (text) => text.normalize("NFKC").toLowerCase();
const searchedTexts = [...data.texts.map((each) => each.values), data.index]
  .filter(Boolean)
  .map((texts) => texts.map(fold));
const searchedLabels = data.columns
  .filter((column) => column.isSearched)
  .map((column) => [column.codes, column.names.map(fold)]);

function matchesOf(query) {
  const wanted = fold(query);
  const mask = new Uint8Array(nRows);
  for (const texts of searchedTexts) {
    for (let row = 0; row < nRows; row++) mask[row] ||= texts[row].includes(wanted);
  }
  for (const [codes, names] of searchedLabels) {
    const hits = names.map((name) => name.includes(wanted));
    for (let row = 0; row < nRows; row++) mask[row] ||= hits[codes[row]] ?? 0;
  }
  if (!data.index && /^\d+$/.test(wanted)) {
    for (const set of data.sets) {
      if (Number(wanted) < set.size) mask[set.start + Number(wanted)] = 1;
    }
  }
  return mask;
}

// Text that starts like a formula gets an apostrophe, which a spreadsheet hides.
function csvCell(text, isNumber = false) {
  const safe = !isNumber && /^\s*[=+\-@]|^[\t\r]/.test(text) ? `'${text}` : text;
  return /[",;\t\n\r]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function csvOf(rows) {
  const fields = [
    ["index", (row) => csvCell(indexOf(row), /^-?\d+$/.test(indexOf(row)))],
    ...(data.sets.length > 1 ? [["set", (row) => csvCell(setOf(row).name)]] : []),
    ...data.texts.map(({ name, values }) => [name, (row) => csvCell(values[row])]),
    ...data.columns.map((column) => [
      column.name,
      (row) => csvCell(cellOf(column, row, true), column.isNumber),
    ]),
    ...(data.links ? [["link", (row) => csvCell(data.links[row])]] : []),
  ];
  const lines = [fields.map(([name]) => csvCell(name)).join(",")];
  for (const row of rows) lines.push(fields.map(([, cell]) => cell(row)).join(","));
  return new Blob(["\ufeff", lines.join("\r\n"), "\r\n"], { type: "text/csv" });
}
