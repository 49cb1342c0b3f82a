// Mouse, pen and fingers on the map: point, click, drag, pinch, wheel and lasso.

const SLIP = { mouse: 6, touch: 12 }; // pixels that a click may move by
const POINTING_REACH = { mouse: 6, touch: 18 };

const pointers = new Map(); // the last place of each one that is down
let gesture = null; // { start, hasMoved, loop }, where the loop is of places on the map

const kindOf = (event) => (event.pointerType === "touch" ? "touch" : "mouse");

function placeOf(event) {
  const box = surface.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

function drawLoop() {
  const places = gesture?.loop?.map(currentFrame().inPixels);
  byId("loop").setAttribute("d", places ? `M${places.join("L")}Z` : "");
}

function endGesture() {
  pointers.clear();
  gesture = null;
  drawLoop();
}

// A loop that holds next to no area is a slip of the hand.
function enclosesAnArea(loop) {
  const places = loop.map(currentFrame().inPixels);
  const [x0, y0] = places[0];
  let area = 0;
  for (let i = 2; i < places.length; i++) {
    const [[x1, y1], [x2, y2]] = [places[i - 1], places[i]];
    area += Math.abs((x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)) / 2;
  }
  return area >= 30;
}

// A name wins over the dots under it, which a zoom uncovers.
function clickAt(place, reach) {
  const name = nameAt(place);
  if (name) toggleOnly(name.column, name.code);
  else pin(rowAt(place, reach));
}

function selectInside(loop) {
  const { left, top, scale, inPixels } = currentFrame();
  const filter = lassoFilter(state.map, [left, top, scale], thinned(loop.map(inPixels)));
  setFilter("lasso", filter, { isLassoing: false, tab: "rows" });
}

// The middle of the pointers that are down, and how far apart two are.
function grip() {
  const [[x0, y0], [x1, y1] = [x0, y0]] = pointers.values();
  return { middle: [(x0 + x1) / 2, (y0 + y1) / 2], span: Math.hypot(x1 - x0, y1 - y0) };
}

surface.onpointerdown = (event) => {
  if (event.button !== 0) return;
  if (event.isPrimary) endGesture();
  const place = placeOf(event);
  pointers.set(event.pointerId, place);
  surface.setPointerCapture(event.pointerId);
  const isPinch = pointers.size > 1;
  const isLasso = !isPinch && (state.isLassoing || event.shiftKey);
  gesture = { start: place, hasMoved: isPinch, loop: isLasso ? [currentFrame().onMap(place)] : null };
  drawLoop();
};

surface.onpointermove = (event) => {
  const place = placeOf(event);
  if (!pointers.has(event.pointerId)) {
    const isIdle = restTimer === null && kindOf(event) === "mouse";
    const row = isIdle && !nameAt(place) ? rowAt(place, POINTING_REACH.mouse) : -1;
    surface.classList.toggle("pointing", row >= 0 || Boolean(nameAt(place)));
    return showTooltip(row, place);
  }
  hideTooltip();
  gesture.hasMoved ||= Math.hypot(place[0] - gesture.start[0], place[1] - gesture.start[1]) > SLIP[kindOf(event)];
  if (gesture.loop) {
    gesture.loop.push(currentFrame().onMap(place));
    drawLoop();
  } else if (gesture.hasMoved) {
    const before = grip();
    pointers.set(event.pointerId, place);
    const after = grip();
    moveCamera(before.middle, after.middle, before.span && after.span ? after.span / before.span : 1);
  }
};

surface.onpointerup = (event) => {
  if (!pointers.delete(event.pointerId) || pointers.size) return;
  const { start, hasMoved, loop } = gesture;
  endGesture();
  if (!hasMoved) clickAt(start, POINTING_REACH[kindOf(event)]);
  else if (loop && enclosesAnArea(loop)) selectInside(loop);
};

surface.onpointercancel = endGesture;
surface.onpointerleave = hideTooltip;

surface.addEventListener("wheel", (event) => {
  event.preventDefault();
  const pixels = event.deltaY * [1, 32, 400][event.deltaMode];
  const speed = event.ctrlKey ? 1 / 100 : 1 / 400; // a pinch on a touchpad comes with Ctrl
  moveCamera(placeOf(event), placeOf(event), Math.exp(clamp(-pixels * speed, -1, 1)));
}, { passive: false });
