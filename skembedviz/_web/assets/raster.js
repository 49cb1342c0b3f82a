// An image that dots are stamped into, for a canvas takes seconds to draw a million
// circles. Each pixel remembers the row on top of it.

const REACH = 12; // pixels; no stamp has a larger radius

// 0xRRGGBB as ImageData holds it.
function asPixel(color) {
  return 0xff000000 | ((color & 255) << 16) | (color & 0xff00) | (color >> 16);
}

class Raster {
  // Dots up to REACH outside the view are drawn, and a margin spares cutting them.
  constructor(width, height, density) {
    Object.assign(this, { width, height, density });
    this.margin = Math.ceil((2 * REACH + 1) * density);
    this.stride = Math.ceil(width * density) + 2 * this.margin;
    this.image = new ImageData(this.stride, Math.ceil(height * density) + 2 * this.margin);
    this.pixels = new Int32Array(this.image.data.buffer);
    this.owners = new Int32Array(this.pixels.length);
  }

  clear(color) {
    this.pixels.fill(asPixel(color));
    this.owners.fill(-1);
  }

  // Note in a layer which of its dots are in the frame, and at which pixels.
  locate(layer, { left, top, scale }) {
    const { x, y, inView, centers } = layer;
    const { stride, margin, density } = this;
    const perUnit = scale * density;
    const first = margin - REACH * density;
    const lastColumn = stride - first;
    const lastLine = this.image.height - first;
    let n = 0;
    for (let i = 0; i < x.length; i++) {
      const column = (x[i] - left) * perUnit + margin;
      const line = (top - y[i]) * perUnit + margin;
      if (column >= first && column < lastColumn && line >= first && line < lastLine) {
        inView[n] = i;
        centers[n++] = (line | 0) * stride + (column | 0);
      }
    }
    layer.nInView = n;
  }

  // The offsets of a disc's pixels, and their opacities out of 256. A rough one has
  // fewer pixels, and all of them opaque.
  disc(radius, { opacity = 1, hole = -1, isRough = false } = {}) {
    const outer = radius * this.density;
    const reach = Math.ceil(outer);
    const offsets = [];
    const covers = [];
    for (let dy = -reach; dy <= reach; dy++) {
      for (let dx = -reach; dx <= reach; dx++) {
        const distance = Math.hypot(dx, dy);
        const cover = Math.min(outer + 0.5 - distance, distance + 0.5 - hole * this.density, 1);
        if (cover > (isRough ? 0.45 : 0.1)) {
          offsets.push(dy * this.stride + dx);
          covers.push(isRough ? 256 : 256 * cover * opacity);
        }
      }
    }
    return { offsets: Int32Array.from(offsets), covers: Int32Array.from(covers) };
  }

  // A `row` of -1 leaves the pixels to their owners.
  stamp(center, { offsets, covers }, pixel, row) {
    const { pixels, owners } = this;
    for (let i = 0; i < offsets.length; i++) {
      const at = center + offsets[i];
      const cover = covers[i];
      const old = pixels[at];
      // Red and blue lie far enough apart in one number to be mixed at once.
      const redBlue = Math.imul(pixel & 0xff00ff, cover) + Math.imul(old & 0xff00ff, 256 - cover);
      const green = (pixel & 0xff00) * cover + (old & 0xff00) * (256 - cover);
      pixels[at] = 0xff000000 | ((redBlue >>> 8) & 0xff00ff) | ((green >>> 8) & 0xff00);
      if (row >= 0 && (cover >= 96 || owners[at] < 0)) owners[at] = row;
    }
  }

  // The row on top at this place, or else at the nearest one within `reach`, of those
  // that are `wanted`; or -1.
  rowAt(x, y, reach, wanted) {
    const { density, margin, stride, owners } = this;
    const center = (Math.floor(y * density) + margin) * stride + Math.floor(x * density) + margin;
    const most = Math.floor(reach * density);
    let found = -1;
    let nearest = most ** 2 + 1;
    for (let dy = -most; dy <= most; dy++) {
      for (let dx = -most; dx <= most; dx++) {
        const row = owners[center + dy * stride + dx] ?? -1;
        if (row >= 0 && dx * dx + dy * dy < nearest && wanted(row)) {
          found = row;
          nearest = dx * dx + dy * dy;
        }
      }
    }
    return found;
  }

  showOn(canvas) {
    const width = this.image.width - 2 * this.margin;
    const height = this.image.height - 2 * this.margin;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    canvas.getContext("2d", { alpha: false }).putImageData(this.image, -this.margin, -this.margin);
  }
}
