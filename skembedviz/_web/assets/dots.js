// The rows as dots. They are painted into one image for Bokeh to show, because its
// own markers take seconds for a million. Each pixel remembers the row on top of it.

const OPACITY = 0.85;
const LEVELS = 1024;

// The rows from the bottom up: gray ones, then by value if that matters, else
// shuffled; added rows last.
function drawingOrder(column) {
  const rows = Uint32Array.from({ length: nRows }, (_, row) => row);
  for (let i = nRows - 1, seed = 1; i > 0; i--) {
    seed = (seed * 48271) % 2147483647;
    const j = seed % (i + 1);
    const row = rows[i];
    rows[i] = rows[j];
    rows[j] = row;
  }
  const firstAdded = data.sets[0].size;
  const levelOf = (row) => column.levels[column.colors[row]] + (row >= firstAdded) * LEVELS;
  const starts = new Uint32Array(2 * LEVELS + 1);
  for (let row = 0; row < nRows; row++) starts[levelOf(row) + 1]++;
  for (let level = 1; level < starts.length; level++) starts[level] += starts[level - 1];
  const order = new Uint32Array(nRows);
  for (const row of rows) order[starts[levelOf(row)]++] = row;
  return order;
}

// The offsets of a disc's pixels in an image of this width, and their opacities.
function disc(radius, width, opacity, hole = -1) {
  const [offsets, covers] = [[], []];
  const reach = Math.ceil(radius);
  for (let dy = -reach; dy <= reach; dy++) {
    for (let dx = -reach; dx <= reach; dx++) {
      const distance = Math.hypot(dx, dy);
      const cover = Math.min(radius + 0.5 - distance, distance + 0.5 - hole, 1);
      if (cover > 0.1) {
        offsets.push(dy * width + dx);
        covers.push(cover * opacity);
      }
    }
  }
  return { offsets: Int32Array.from(offsets), covers: Float32Array.from(covers) };
}

class Raster {
  // It reaches `margin` pixels past the view, so that no dot needs cutting.
  constructor(view) {
    this.zoom = Math.min(devicePixelRatio, 2);
    this.margin = Math.ceil(24 * this.zoom);
    this.width = Math.ceil(view.width * this.zoom) + 2 * this.margin;
    this.height = Math.ceil(view.height * this.zoom) + 2 * this.margin;
    this.pixels = new Uint8ClampedArray(4 * this.width * this.height);
    this.owners = new Int32Array(this.width * this.height).fill(-1);
  }

  pixelAt(x, y) {
    const [column, line] = [Math.floor(x * this.zoom), Math.floor(y * this.zoom)];
    return (line + this.margin) * this.width + column + this.margin;
  }

  disc(radius, opacity, hole = -1) {
    return disc(radius * this.zoom, this.width, opacity, hole * this.zoom);
  }

  stamp(center, { offsets, covers }, color, row) {
    const { pixels, owners } = this;
    const red = color >> 16, green = (color >> 8) & 255, blue = color & 255;
    for (let i = 0; i < offsets.length; i++) {
      const pixel = center + offsets[i], at = 4 * pixel, cover = covers[i];
      const opacity = cover + (pixels[at + 3] / 255) * (1 - cover);
      const share = cover / opacity;
      pixels[at] += share * (red - pixels[at]);
      pixels[at + 1] += share * (green - pixels[at + 1]);
      pixels[at + 2] += share * (blue - pixels[at + 2]);
      pixels[at + 3] = 255 * opacity;
      if (share >= 0.5) owners[pixel] = row;
    }
  }

  // The row on top at this place, or else at the nearest one within `reach`; or -1.
  rowAt(x, y, reach) {
    const center = this.pixelAt(x, y), most = Math.floor(reach * this.zoom);
    let [found, nearest] = [-1, most ** 2 + 1];
    for (let dy = -most; dy <= most; dy++) {
      for (let dx = -most; dx <= most; dx++) {
        const row = this.owners[center + dy * this.width + dx] ?? -1;
        if (row >= 0 && dx * dx + dy * dy < nearest) [found, nearest] = [row, dx * dx + dy * dy];
      }
    }
    return found;
  }
}

// The rows that are in view and not hidden, from the bottom up.
function rowsInView(view) {
  const { order, hidden, column } = state;
  const isShown = new Uint8Array(nRows);
  for (let row = 0; row < nRows; row++) {
    const x = view.x(row), y = view.y(row);
    isShown[row] = x >= 0 && x < view.width && y >= 0 && y < view.height;
    if (hidden.size && hidden.has(column.codes[row])) isShown[row] = 0;
  }
  return order.filter((row) => isShown[row]);
}

function paintDots(view, rows) {
  const raster = new Raster(view);
  const { column, selected } = state;
  const side = Math.sqrt(view.width * view.height);
  const radiusFor = (n) => Math.min(Math.max(0.042 * side * n ** -0.3, 0.5), 5);
  const radius = radiusFor(rows.length);
  const isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const [ink, faint] = isDark ? [0xeceef1, 0x3c4048] : [0x1b1d21, 0xdcdee2];
  const centerOf = (row) => raster.pixelAt(view.x(row), view.y(row));

  let lit = rows;
  if (selected) {
    const dot = raster.disc(radius, OPACITY);
    for (const row of rows) if (!selected[row]) raster.stamp(centerOf(row), dot, faint, row);
    lit = rows.filter((row) => selected[row]);
  }
  // Few colored rows among many gray ones are larger, or they would be lost.
  const isGray = (row) => column.hasBackdrop && column.levels[column.colors[row]] === 0;
  const nColored = column.hasBackdrop ? lit.filter((row) => !isGray(row)).length : lit.length;
  const litRadius = Math.min(radiusFor(nColored), Math.max(2 * radius, 3));
  const [dot, grayDot] = [raster.disc(litRadius, OPACITY), raster.disc(radius, 0.5)];
  const addedRadius = Math.max(radiusFor(nRows - data.sets[0].size) * 0.8, radius);
  const [added, outline] = [raster.disc(addedRadius, 1), raster.disc(addedRadius + 1, 1)];
  for (const row of lit) {
    const center = centerOf(row), color = column.palette[column.colors[row]];
    if (row < data.sets[0].size) {
      raster.stamp(center, isGray(row) ? grayDot : dot, color, row);
    } else {
      raster.stamp(center, outline, ink, row);
      raster.stamp(center, added, color, row);
    }
  }
  const [ring, novel] = [raster.disc(9, 1, 7), new Set(data.novel)];
  if (novel.size) {
    for (const row of lit) if (novel.has(row)) raster.stamp(centerOf(row), ring, 0xe8283f, row);
  }
  return { raster, lit };
}
