// The view of the map: its dots, what lies over them, and what is under a pointer.

const REST = 150; // milliseconds without a move, after which the view is laid out anew
const MAX_SAMPLE = 20000; // dots from which names and thumbnails are placed

// What was last drawn. A stack or layers of null are out of date.
const drawn = { stack: null, layers: null, raster: null, frame: null, names: [], thumbnails: [] };
let isDrawingAsked = false;
let restTimer = null;

// The box of the buttons that lie on the map.
function boxOfTools() {
  const { offsetLeft, offsetTop, offsetWidth: width, offsetHeight: height } = byId("tools");
  return { x: offsetLeft + width / 2, y: offsetTop + height / 2, width, height };
}

function layOut(frame) {
  const sample = sampleInView(drawn.layers, frame, MAX_SAMPLE);
  const room = new Room(frame, [boxOfTools()]);
  const nInView = Object.values(drawn.layers).reduce((sum, layer) => sum + layer.nInView, 0);
  drawn.names = placeNames(sample, room, nInView / drawnRows.length);
  drawn.thumbnails = placeThumbnails(sample, room);
  for (const box of [...drawn.names, ...drawn.thumbnails]) box.anchor = frame.onMap([box.x, box.y]);
  const column = drawn.names[0]?.column;
  const codes = drawn.names.map(({ code }) => code).sort((a, b) => a - b);
  const finerNames = column && column !== namedColumn() ? { column, codes } : null;
  const isSame = finerNames?.column === state.finerNames?.column && `${finerNames?.codes}` === `${state.finerNames?.codes}`;
  if (!isSame) update({ finerNames });
}

// The lines from the pinned row to its input neighbors, each as its two ends.
function spokesIn(frame) {
  const placeOf = (row) => [frame.x(row), frame.y(row)];
  const others = state.pinned < 0 ? [] : neighborsOf(state.pinned);
  return others.map((row) => [placeOf(state.pinned), placeOf(row)]);
}

function drawLines() {
  const frame = currentFrame();
  const spokes = spokesIn(frame);
  const ring = ([x, y], r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
  const own = state.pinned < 0 ? "" : ring([frame.x(state.pinned), frame.y(state.pinned)], 9);
  byId("spokes").setAttribute("d", spokes.map(([from, to]) => `M${from}L${to}`).join(""));
  byId("rings").setAttribute("d", own + spokes.map(([, to]) => ring(to, 5)).join(""));
}

function drawMap() {
  const frame = currentFrame();
  const density = Math.min(devicePixelRatio, 2);
  const { raster } = drawn;
  if (raster?.width !== frame.width || raster.height !== frame.height || raster.density !== density) {
    drawn.raster = new Raster(frame.width, frame.height, density);
  }
  drawn.stack ??= stackOf(state.color);
  drawn.layers ??= layersOf(drawn.stack, state.selection.mask);
  drawn.frame = frame;
  const isMoving = restTimer !== null;
  paintDots(drawn.raster, frame, drawn.layers, isMoving);
  drawn.raster.showOn(byId("dots"));
  if (!isMoving) layOut(frame);
  for (const box of [...drawn.names, ...drawn.thumbnails]) {
    [box.x, box.y] = frame.inPixels(box.anchor);
    box.element.style.translate = `${Math.round(box.x - box.width / 2)}px ${Math.round(box.y - box.height / 2)}px`;
  }
  drawLines();
  surface.dataset.frame = [frame.left, frame.top, frame.scale]; // for tests, to find a dot
  surface.ariaBusy = isMoving;
}

function askForDrawing() {
  surface.ariaBusy = true;
  if (isDrawingAsked) return;
  isDrawingAsked = true;
  requestAnimationFrame(() => {
    isDrawingAsked = false;
    drawMap();
  });
}

function noteMove() {
  clearTimeout(restTimer);
  restTimer = setTimeout(() => {
    restTimer = null;
    askForDrawing();
  }, REST);
}

// The row whose thumbnail or dot is at a place, a lit one before a faint one; or -1.
function rowAt(place, reach) {
  if (!drawn.raster) return -1;
  const thumbnail = drawn.thumbnails.find((box) => boxHolds(box, place));
  if (thumbnail) return thumbnail.row;
  const lit = drawn.raster.rowAt(...place, reach, (row) => state.selection.mask[row]);
  return lit >= 0 ? lit : drawn.raster.rowAt(...place, reach, () => true);
}

const nameAt = (place) => drawn.names.find((box) => boxHolds(box, place));

watch(["map", "color", "isDark", "selection", "naming", "camera"], (changed) => {
  if (["map", "color", "isDark"].some((key) => changed.has(key))) drawn.stack = null;
  if (!drawn.stack || changed.has("selection")) drawn.layers = null;
  if (changed.has("camera") && changed.size === 1) noteMove();
  askForDrawing();
});
watch(["pinned"], drawLines);
new ResizeObserver(() => {
  if (drawn.frame?.width !== surface.clientWidth || drawn.frame.height !== surface.clientHeight) askForDrawing();
}).observe(surface);
