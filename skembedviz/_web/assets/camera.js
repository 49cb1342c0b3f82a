// Which part of the map is in view. The camera's zoom is 1 where the map just fits.

const MAX_ZOOM = 4096; // beyond it, 32-bit coordinates would show their steps
const surface = byId("surface");

function scaleToFit([width, height]) {
  return 0.9 * Math.min((surface.clientWidth || 1) / width, (surface.clientHeight || 1) / height);
}

// The camera's view in pixels, with the place of each row in it.
function currentFrame() {
  const width = surface.clientWidth || 1;
  const height = surface.clientHeight || 1;
  const scale = scaleToFit(data.size) * state.camera.zoom;
  const left = state.camera.x - width / scale / 2;
  const top = state.camera.y + height / scale / 2;
  return {
    width, height, left, top, scale,
    x: (row) => (data.x[row] - left) * scale,
    y: (row) => (top - data.y[row]) * scale,
    onMap: ([x, y]) => [left + x / scale, top - y / scale],
    inPixels: ([x, y]) => [(x - left) * scale, (top - y) * scale],
  };
}

// Zoom by `factor`, and move what is at the pixel `from` to the pixel `to`. The middle
// of the view stays among the dots, and they never shrink to less than half of it.
function moveCamera(from, to, factor = 1) {
  const frame = currentFrame();
  const [[xLow, yLow], [xHigh, yHigh]] = data.extent;
  const least = 0.5 * Math.min(scaleToFit([xHigh - xLow, yHigh - yLow]) / scaleToFit(data.size), 1);
  const zoom = clamp(state.camera.zoom * factor, least, MAX_ZOOM);
  const scale = scaleToFit(data.size) * zoom;
  const [x, y] = frame.onMap(from);
  const camera = {
    x: clamp(x + (frame.width / 2 - to[0]) / scale, xLow, xHigh),
    y: clamp(y - (frame.height / 2 - to[1]) / scale, yLow, yHigh),
    zoom,
  };
  update({ camera });
}

const middleOfView = () => [surface.clientWidth / 2, surface.clientHeight / 2];
const zoomBy = (factor) => moveCamera(middleOfView(), middleOfView(), factor);
const showWholeMap = () => update({ camera: initialState().camera });

// The first view, or a wider one if that leaves out some of these rows.
function cameraFor(rows) {
  const scale = scaleToFit(data.size);
  const isOutside = (row) => 2 * scale * Math.abs(data.x[row]) > surface.clientWidth || 2 * scale * Math.abs(data.y[row]) > surface.clientHeight;
  if (!rows.some(isOutside)) return initialState().camera;
  const [[xLow, yLow], [xHigh, yHigh]] = data.extent;
  return { x: (xLow + xHigh) / 2, y: (yLow + yHigh) / 2, zoom: scaleToFit([xHigh - xLow, yHigh - yLow]) / scale };
}

// Open a row's card, and move to its dot if that is out of view.
function goTo(row) {
  const { x, y, width, height } = currentFrame();
  const isOutside = x(row) < 0 || y(row) < 0 || x(row) > width || y(row) > height;
  if (isOutside) moveCamera([x(row), y(row)], middleOfView());
  pin(row);
}
