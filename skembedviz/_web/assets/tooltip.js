// The box that tells what is under the pointer.

const TOOLTIP_GAP = 16; // pixels

// How much of the lines to a row's neighbors a box would hide.
function hiddenLength(box, spokes) {
  const padded = { ...box, width: box.width + 12, height: box.height + 12 };
  let length = 0;
  for (const [[x0, y0], [x1, y1]] of spokes) {
    for (let along = 0; along <= 1; along += 1 / 64) {
      length += boxHolds(padded, [x0 + along * (x1 - x0), y0 + along * (y1 - y0)]);
    }
  }
  return length;
}

// Beside the pointer, toward the middle of the map; or where it hides the least of the
// lines, which may be in a corner.
function tooltipBox([x, y], width, height) {
  const frame = currentFrame();
  const besides = (at, size, most) => {
    const inward = at < most / 2 ? 1 : -1;
    return [inward, -inward].map((side) => clamp(at + side * (TOOLTIP_GAP + size / 2), size / 2, most - size / 2));
  };
  const corners = (size, most) => [size / 2, most - size / 2];
  const boxesAt = (xs, ys) => xs.flatMap((across) => ys.map((down) => ({ x: across, y: down, width, height })));
  const boxes = [
    ...boxesAt(besides(x, width, frame.width), besides(y, height, frame.height)),
    ...boxesAt(corners(width, frame.width), corners(height, frame.height)),
  ];
  const spokes = spokesIn(frame);
  const costs = boxes.map((box) => (boxHolds(box, [x, y]) ? 1e6 : hiddenLength(box, spokes)));
  return boxes[costs.indexOf(Math.min(...costs))];
}

function hideTooltip() {
  byId("tooltip").hidden = true;
}

function showTooltip(row, place) {
  if (row < 0 || row === state.pinned) return hideTooltip(); // its card says it all
  const tooltip = byId("tooltip");
  tooltip.hidden = false;
  refill(tooltip, [
    imageOf(row, 84),
    ...textsOf(row, 240),
    element("b", {}, titleOf(row)),
    factsOf(row, [labelColumn, namedColumn(), state.color]),
    ...remarksOn(row),
  ]);
  const { x, y, width, height } = tooltipBox(place, tooltip.offsetWidth, tooltip.offsetHeight);
  tooltip.style.translate = `${Math.round(x - width / 2)}px ${Math.round(y - height / 2)}px`;
}

watch(["camera", "pinned", "selection", "color"], hideTooltip);
