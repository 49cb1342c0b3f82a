// The keys. Tab reaches every control, and these do what a pointer does on the map.

const PAN_STEP = 60; // pixels
const ZOOM_STEP = 1.5;

function panBy(across, down) {
  const [x, y] = middleOfView();
  moveCamera([x + across * PAN_STEP, y + down * PAN_STEP], [x, y]);
}

function pinNearestToMiddle() {
  const { x, y } = state.camera;
  const distanceOf = (row) => (data.x[row] - x) ** 2 + (data.y[row] - y) ** 2;
  const { rows } = state.selection;
  if (rows.length) goTo(rows.reduce((best, row) => (distanceOf(row) < distanceOf(best) ? row : best)));
}

const MAP_KEYS = {
  ArrowLeft: () => panBy(-1, 0),
  ArrowRight: () => panBy(1, 0),
  ArrowUp: () => panBy(0, -1),
  ArrowDown: () => panBy(0, 1),
  "+": () => zoomBy(ZOOM_STEP),
  "=": () => zoomBy(ZOOM_STEP),
  "-": () => zoomBy(1 / ZOOM_STEP),
  0: showWholeMap,
  Enter: pinNearestToMiddle,
};

// Each press undoes one thing: the lasso that is being drawn, the card, the last filter.
function cancel() {
  if (gesture || state.isLassoing) {
    endGesture();
    update({ isLassoing: false });
  } else if (document.activeElement === byId("search") && byId("search").value) {
    byId("search").value = "";
    setFilter("search", null);
  } else if (state.pinned >= 0) {
    closeCard();
  } else {
    chips().at(-1)?.remove();
  }
}

const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

surface.onkeydown = (event) => {
  if (hasModifier(event) || !Object.hasOwn(MAP_KEYS, event.key)) return;
  event.preventDefault();
  MAP_KEYS[event.key]();
};

// The arrows step through the listed rows.
byId("list").onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const buttons = [...byId("list").querySelectorAll(".open")];
  const at = buttons.indexOf(event.target);
  if (!step || at < 0) return;
  event.preventDefault();
  buttons[at + step]?.focus();
};

document.onkeydown = (event) => {
  if (hasModifier(event) || event.isComposing) return;
  if (event.key === "Escape") {
    event.preventDefault();
    cancel();
  } else if (event.key === "/" && !event.target.closest("input, select")) {
    event.preventDefault();
    byId("search").focus();
  }
};
