// The state of the page, and what the reader's actions do to it. Bokeh draws the
// canvas and handles pan, wheel and pinch.

const MAX_LIVE_ROWS = 30000; // more are painted only once the view has come to rest
const state = { column: null, order: null, hidden: new Set(), selected: null, pinned: -1 };
const map = byId("map");

await Bokeh.embed.embed_item(data.plot, "canvas");
const plot = Bokeh.documents[0].roots()[0];
const picture = plot.renderers[0].data_source;
const BokehImage = picture.data.image[0].constructor;
let shown = null; // the last view that was painted, and what is in it
let waiting = null;

function currentView() {
  const [width, height] = [map.clientWidth || 1, map.clientHeight || 1];
  const [left, top] = [plot.x_range.start, plot.y_range.end];
  const scale = width / (plot.x_range.end - left);
  const { x, y } = data;
  return {
    width, height, left, top, scale,
    x: (row) => (x[row] - left) * scale,
    y: (row) => (top - y[row]) * scale,
  };
}

function lookAt(x, y, scale) {
  const [dx, dy] = [(map.clientWidth || 1) / scale / 2, (map.clientHeight || 1) / scale / 2];
  plot.x_range.setv({ start: x - dx, end: x + dx });
  plot.y_range.setv({ start: y - dy, end: y + dy });
}

function scaleToFit(width, height) {
  return 0.9 * Math.min(width / data.size[0], height / data.size[1]);
}

function redraw() {
  clearTimeout(waiting);
  const view = currentView();
  const { raster, lit } = paintDots(view, rowsInView(view));
  const unit = 1 / (view.scale * raster.zoom);
  picture.data = {
    image: [new BokehImage(raster.pixels.buffer, [raster.height, raster.width])],
    x: [view.left - raster.margin * unit],
    y: [view.top - (raster.height - raster.margin) * unit],
    dw: [raster.width * unit],
    dh: [raster.height * unit],
  };
  const room = new Room(view);
  placeNames(view, lit, room);
  shown = { view, raster, thumbnails: placeThumbnails(view, lit, room) };
  drawLines(view);
  map.classList.remove("moving");
}

function onRangeChange() {
  map.classList.add("moving");
  byId("tooltip").hidden = true;
  clearTimeout(waiting);
  waiting = setTimeout(redraw, nRows > MAX_LIVE_ROWS ? 120 : 30);
}

// The map keeps its middle, and as much zoom as it had.
function onResize() {
  const { width, height, left, top, scale } = shown.view;
  if (!map.clientHeight || (width === map.clientWidth && height === map.clientHeight)) return;
  const growth = scaleToFit(map.clientWidth, map.clientHeight) / scaleToFit(width, height);
  lookAt(left + width / scale / 2, top - height / scale / 2, scale * growth);
  redraw();
}

function colorBy(position) {
  byId("color").value = position;
  state.column = data.columns[position];
  state.order = drawingOrder(state.column);
  state.hidden.clear();
  showKey();
  showCard();
  showSelection();
  redraw();
}

function toggleClasses(codes) {
  const wasHidden = state.hidden.has(codes[0]);
  for (const code of codes) wasHidden ? state.hidden.delete(code) : state.hidden.add(code);
  showKey();
  redraw();
}

// `mask` marks the rows to select; null selects none.
function select(mask, isSearch = false) {
  if (!isSearch) byId("search").value = "";
  state.selected = mask;
  showSelection();
  if (mask) document.querySelector("aside").scrollTop = byId("card").offsetHeight;
  redraw();
}

function selectClasses(column, codes) {
  const wanted = new Set(codes);
  select(Uint8Array.from(column.codes, (code) => wanted.has(code)));
}

function pin(row, bringsIntoView = false) {
  state.pinned = row;
  showCard();
  const { view } = shown;
  const [x, y] = [view.x(row), view.y(row)];
  if (bringsIntoView && (x < 0 || y < 0 || x > view.width || y > view.height)) {
    lookAt(data.x[row], data.y[row], view.scale);
  }
  if (row >= 0) document.querySelector("aside").scrollTop = 0;
  drawLines(view);
}

function setLasso(isOn) {
  byId("lasso").ariaPressed = isOn;
  map.classList.toggle("lassoing", isOn);
}

function rowsInside(loop) {
  const { view } = shown;
  const canvas = new OffscreenCanvas(view.width, view.height).getContext("2d");
  canvas.fill(new Path2D(`M${loop.join("L")}Z`));
  const pixels = canvas.getImageData(0, 0, view.width, view.height).data;
  const mask = new Uint8Array(nRows);
  for (const row of rowsInView(view)) {
    mask[row] = pixels[4 * (Math.floor(view.y(row)) * view.width + Math.floor(view.x(row))) + 3] > 127;
  }
  return mask;
}

function placeOf(event) {
  const box = map.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

function rowUnder(event) {
  if (event.target.closest(".name")) return -1;
  const [x, y] = placeOf(event);
  const isOn = (box) => Math.max(Math.abs(box.x - x), Math.abs(box.y - y)) <= box.size / 2;
  const reach = event.pointerType === "touch" ? 18 : 6;
  return shown.thumbnails.find(isOn)?.row ?? shown.raster.rowAt(x, y, reach);
}

function followPointer() {
  let [start, loop] = [null, null];
  const listen = (type, listener) => map.addEventListener(type, listener, { capture: true });
  listen("pointerdown", (event) => {
    start = event.isPrimary && !event.target.closest(".name") ? placeOf(event) : null;
    if (start && map.classList.contains("lassoing")) {
      loop = [start];
      map.setPointerCapture(event.pointerId);
    }
  });
  listen("pointermove", (event) => {
    const [x, y] = placeOf(event);
    if (start && Math.hypot(x - start[0], y - start[1]) > 8) start = null; // not a click
    if (loop && event.isPrimary) {
      loop.push([x, y]);
      byId("loop").setAttribute("d", `M${loop.join("L")}Z`);
    }
    const isIdle = !event.buttons && !map.classList.contains("moving");
    showTooltip(isIdle ? rowUnder(event) : -1, x, y);
  });
  listen("pointerup", (event) => {
    if (loop?.length > 2) {
      select(rowsInside(loop));
      setLasso(false);
    } else if (start) {
      pin(rowUnder(event));
    }
    [start, loop] = [null, null];
    byId("loop").setAttribute("d", "");
  });
  map.addEventListener("pointerleave", () => showTooltip(-1));
  // A name lies over the canvas, which would otherwise miss the wheel.
  byId("names").addEventListener("wheel", (event) => {
    event.preventDefault();
    Bokeh.index.find_one(plot).canvas_view.events_el.dispatchEvent(new WheelEvent("wheel", event));
  });
}

function reset() {
  byId("search").value = "";
  Object.assign(state, { selected: null, pinned: -1 });
  setLasso(false);
  lookAt(0, 0, scaleToFit(map.clientWidth || 1, map.clientHeight || 1));
  colorBy(data.first);
}

byId("caption").textContent = data.caption;
byId("color").append(...data.columns.map(({ name }, value) => element("option", { value }, name || "no colors")));
byId("color").hidden = data.columns.length < 2;
byId("color").onchange = (event) => colorBy(Number(event.target.value));
byId("search").oninput = (event) => {
  const query = event.target.value.trim();
  select(query ? matchesOf(query) : null, true);
};
byId("lasso").onclick = () => setLasso(!map.classList.contains("lassoing"));
byId("reset").onclick = reset;
for (const range of [plot.x_range, plot.y_range]) range.change.connect(onRangeChange);
matchMedia("(prefers-color-scheme: dark)").onchange = redraw;
followPointer();
showHelp();
reset();
new ResizeObserver(onResize).observe(map);
document.body.dataset.ready = "true";
