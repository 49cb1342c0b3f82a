// The room on the map for names and thumbnails, and how many dots lie in a box.
// A box is { x, y, width, height } in pixels, about its middle.

const TALLY_CELL = 4; // pixels

function boxHolds(box, [x, y]) {
  return Math.abs(box.x - x) <= box.width / 2 && Math.abs(box.y - y) <= box.height / 2;
}

class Room {
  constructor(frame, taken) {
    this.frame = frame;
    this.boxes = [...taken];
  }

  isFree({ x, y, width, height }) {
    const isInside = 2 * Math.min(x, this.frame.width - x) > width && 2 * Math.min(y, this.frame.height - y) > height;
    const overlaps = (box) =>
      2 * Math.abs(box.x - x) < box.width + width + 6 && 2 * Math.abs(box.y - y) < box.height + height + 4;
    return isInside && !this.boxes.some(overlaps);
  }

  take(box) {
    this.boxes.push(box);
  }
}

// A summed-area table of some dots.
class Tally {
  constructor(dots) {
    const cellOfPixel = (pixel) => Math.floor(pixel / TALLY_CELL);
    const [xs, ys] = [dots.map((dot) => cellOfPixel(dot.x)), dots.map((dot) => cellOfPixel(dot.y))];
    this.left = Math.min(...xs);
    this.top = Math.min(...ys);
    this.stride = Math.max(...xs) - this.left + 2;
    this.nLines = Math.max(...ys) - this.top + 2;
    const { stride } = this;
    const sums = (this.sums = new Uint32Array(stride * this.nLines));
    xs.forEach((x, i) => sums[(ys[i] - this.top + 1) * stride + x - this.left + 1]++);
    for (let at = stride; at < sums.length; at++) {
      if (at % stride) sums[at] += sums[at - 1] + sums[at - stride] - sums[at - stride - 1];
    }
  }

  // The dots in a box, or within `margin` of it.
  count({ x, y, width, height }, margin = 0) {
    const column = (side) => clamp(Math.round((x + side * (width / 2 + margin)) / TALLY_CELL) - this.left, 0, this.stride - 1);
    const line = (side) => clamp(Math.round((y + side * (height / 2 + margin)) / TALLY_CELL) - this.top, 0, this.nLines - 1);
    const before = (across, down) => this.sums[line(down) * this.stride + column(across)];
    return before(1, 1) - before(-1, 1) - before(1, -1) + before(-1, -1);
  }
}

// The items under each key that they have.
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups].sort((a, b) => b[1].length - a[1].length); // the largest first
}
