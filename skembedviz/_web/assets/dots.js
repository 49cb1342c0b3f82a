// The rows as dots: the selected ones lit, and the others faint below them.

const OPACITY = 0.85;
const LEVELS = 1024; // in the order of drawing, as Python has them
const MAX_SMOOTH_DOTS = 40000; // more are stamped roughly while the view moves

// So that no class hides another.
function shuffled(rows) {
  const order = rows.slice();
  for (let i = order.length - 1, seed = 1; i > 0; i--) {
    seed = (Math.imul(seed, 1664525) + 1013904223) | 0;
    const j = Math.floor(((seed >>> 0) / 2 ** 32) * (i + 1));
    const row = order[i];
    order[i] = order[j];
    order[j] = row;
  }
  return order;
}

const shuffledRows = shuffled(drawnRows);

// The dots of a coloring from the bottom up: gray ones, then by value if that matters.
// They lie in that order in memory too, which makes a frame several times faster.
function stackOf(column) {
  const levels = new Uint16Array(nRows);
  for (let row = 0; row < nRows; row++) levels[row] = column.levels[column.colors[row]];
  const rows = countingSort(shuffledRows, levels, LEVELS);
  const palette = Int32Array.from(paletteOf(column), asPixel);
  const stack = emptyLayer(rows.length);
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    stack.x[i] = data.x[row];
    stack.y[i] = data.y[row];
    stack.pixels[i] = palette[column.colors[row]];
  }
  const firstColored = column.hasBackdrop ? rows.findIndex((row) => levels[row] > 0) : 0;
  return { ...stack, rows, nGray: firstColored < 0 ? rows.length : firstColored };
}

function emptyLayer(n) {
  return {
    rows: new Uint32Array(n), x: new Float32Array(n), y: new Float32Array(n), pixels: new Int32Array(n),
    inView: new Uint32Array(n), centers: new Int32Array(n), nInView: 0,
  };
}

// The dots of a stack by how they look.
function layersOf(stack, mask) {
  const [FAINT, GRAY, LIT, ADDED] = [0, 1, 2, 3];
  const { rows, nGray } = stack;
  const kinds = new Uint8Array(rows.length);
  const sizes = new Uint32Array(4);
  for (let i = 0; i < rows.length; i++) {
    if (!mask[rows[i]]) kinds[i] = FAINT;
    else if (rows[i] >= nFitted) kinds[i] = ADDED;
    else kinds[i] = i < nGray ? GRAY : LIT;
    sizes[kinds[i]]++;
  }
  const layers = [...sizes].map((size) => (size === rows.length ? stack : emptyLayer(size)));
  if (!layers.includes(stack)) {
    sizes.fill(0);
    for (let i = 0; i < rows.length; i++) {
      const layer = layers[kinds[i]];
      const at = sizes[kinds[i]]++;
      layer.rows[at] = rows[i];
      layer.x[at] = stack.x[i];
      layer.y[at] = stack.y[i];
      layer.pixels[at] = stack.pixels[i];
    }
  }
  return { faint: layers[FAINT], gray: layers[GRAY], lit: layers[LIT], added: layers[ADDED] };
}

function paintDots(raster, frame, layers, isMoving) {
  const { faint, gray, lit, added } = layers;
  const colors = theme();
  raster.clear(colors.ground);
  for (const layer of Object.values(layers)) raster.locate(layer, frame);
  const nInView = faint.nInView + gray.nInView + lit.nInView + added.nInView;
  const isRough = isMoving && nInView > MAX_SMOOTH_DOTS;
  const radiusFor = (n) => clamp(0.042 * Math.sqrt(frame.width * frame.height) * n ** -0.3, 0.5, 5);
  const radius = radiusFor(nInView);

  const paint = ({ inView, centers, rows, pixels, nInView }, disc, color) => {
    const pixel = color === undefined ? 0 : asPixel(color); // no pixel is 0, for all are opaque
    for (let i = 0; i < nInView; i++) raster.stamp(centers[i], disc, pixel || pixels[inView[i]], rows[inView[i]]);
  };
  paint(faint, raster.disc(radius, { opacity: OPACITY, isRough }), colors.faint);
  paint(gray, raster.disc(radius, { opacity: 0.5, isRough }));
  // Few colored rows among many others are larger, or they would be lost.
  const litRadius = Math.min(radiusFor(lit.nInView), Math.max(2 * radius, 4));
  paint(lit, raster.disc(litRadius, { opacity: OPACITY, isRough }));
  const addedRadius = Math.max(0.8 * radiusFor(added.nInView), radius);
  paint(added, raster.disc(addedRadius + 1, { isRough }), colors.ink);
  paint(added, raster.disc(addedRadius, { isRough }));
  const ring = raster.disc(9, { hole: 7, isRough });
  for (let i = 0; i < added.nInView; i++) {
    if (isNovel[added.rows[added.inView[i]]]) raster.stamp(added.centers[i], ring, asPixel(colors.alert), -1);
  }
}

// About `most` of the lit dots that are in the frame, evenly through their order.
function sampleInView({ gray, lit, added }, frame, most) {
  const step = Math.ceil((gray.nInView + lit.nInView + added.nInView) / most);
  const sample = [];
  for (const { rows, inView, nInView } of [gray, lit, added]) {
    for (let i = 0; i < nInView; i += step) {
      const row = rows[inView[i]];
      const x = frame.x(row), y = frame.y(row);
      if (x >= 0 && x < frame.width && y >= 0 && y < frame.height) sample.push({ row, x, y });
    }
  }
  return sample;
}
