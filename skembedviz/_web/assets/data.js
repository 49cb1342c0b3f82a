// The rows of the page, unpacked from the manifest that Python wrote.

const ARRAYS = {
  uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array,
  float32: Float32Array, float64: Float64Array,
};
const NO_ROW = 2 ** 32 - 1;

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
    const stream = new Response(bytesOf(value.packed)).body;
    const response = new Response(stream.pipeThrough(new DecompressionStream("deflate")));
    if (value.type === "json") return response.json();
    return new ARRAYS[value.type](await response.arrayBuffer());
  }
  await Promise.all(Object.keys(value).map(async (key) => (value[key] = await unpack(value[key]))));
  return value;
}

const data = await unpack(JSON.parse(document.getElementById("manifest").textContent));
Object.assign(data, data.maps[0]); // the places, the neighbors and the words of the map on show
const nRows = data.x.length;
const nFitted = data.sets[0].size; // the map's own rows come first, and then each added set

// A function that computes its result once for each object that it is given.
function remembered(compute) {
  const results = new WeakMap();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key);
  };
}

// A mask has a 1 for each row that it holds.
function maskOf(rows) {
  const mask = new Uint8Array(nRows);
  for (const row of rows) mask[row] = 1;
  return mask;
}

// Those of `rows` that the mask holds, in their order.
function rowsIn(mask, rows) {
  const kept = new Uint32Array(rows.length);
  let n = 0;
  for (let i = 0; i < rows.length; i++) {
    kept[n] = rows[i];
    n += mask[rows[i]];
  }
  return kept.subarray(0, n);
}

// A row without coordinates has no dot, and so is in no selection.
function findDrawnRows() {
  const rows = new Uint32Array(nRows);
  let n = 0;
  for (let row = 0; row < nRows; row++) if (!Number.isNaN(data.x[row])) rows[n++] = row;
  return rows.subarray(0, n);
}

const drawnRows = findDrawnRows();
const isDrawn = maskOf(drawnRows);
const isNovel = maskOf(data.novel);

// The run of rows that a row is numbered in: the map, an old or a new set, or added rows.
function partOf(row) {
  return data.parts.findLast((part) => part.start <= row);
}

function neighborsOf(row) {
  if (!data.neighbors) return [];
  const { rows, k } = data.neighbors;
  return [...rows.subarray(row * k, (row + 1) * k)].filter((other) => other !== NO_ROW);
}
