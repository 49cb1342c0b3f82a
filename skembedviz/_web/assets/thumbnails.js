// The thumbnails on the map. Each square of the view shows its most usual row: that
// nearest to its input neighbors, or without an input the one in its middle.

const FEW_DOTS = 150; // among so few, each may have its thumbnail

function usualFirst(dots) {
  const mean = (axis) => dots.reduce((sum, dot) => sum + dot[axis], 0) / dots.length;
  const [x, y] = [mean("x"), mean("y")];
  const oddness = (dot) => data.neighbors?.oddness[dot.row] ?? Math.hypot(dot.x - x, dot.y - y);
  return dots.sort((a, b) => oddness(a) - oddness(b));
}

// Returns the boxes, each with its row and its element.
function placeThumbnails(sample, room) {
  const size = Math.min(room.frame.width, room.frame.height) < 500 ? 30 : 38;
  const isCrowded = sample.length > FEW_DOTS;
  const spacing = isCrowded ? 2.2 * size : size;
  const squareOf = (dot) => Math.floor(dot.x / spacing) * 4096 + Math.floor(dot.y / spacing);
  const novel = sample.filter((dot) => isNovel[dot.row]).slice(0, FEW_DOTS);
  if (isCrowded) for (const dot of novel) room.take({ ...dot, width: 12, height: 12 }); // its ring stays in sight
  const placed = [];
  for (const [, dots] of groupBy(sample.filter((dot) => data.images?.has[dot.row]), squareOf)) {
    if (isCrowded && dots.length < 3) break;
    const box = usualFirst(dots)
      .slice(0, Math.ceil(0.6 * dots.length))
      .map((dot) => ({ ...dot, width: size, height: size }))
      .find((each) => room.isFree(each));
    if (!box) continue;
    room.take(box);
    placed.push({ ...box, element: imageOf(box.row, size) });
  }
  byId("thumbnails").replaceChildren(...placed.map((box) => box.element));
  return placed;
}
