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

// Each press ends one thing that is open: a lasso, an edit, or the card.
function cancel() {
  const focused = document.activeElement;
  if (gesture || state.isLassoing) {
    endGesture();
    update({ isLassoing: false });
  } else if (focused.matches(".ends input") && focused.value !== focused.defaultValue) {
    dropEdit(focused);
  } else if (focused === byId("search") && focused.value) {
    focused.value = "";
    setFilter("search", null);
  } else if (state.pinned >= 0) {
    closeCard();
  }
}

const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

surface.onkeydown = (event) => {
  if (hasModifier(event) || !Object.hasOwn(MAP_KEYS, event.key)) return;
  event.preventDefault();
  MAP_KEYS[event.key]();
};

// Up and down go to the next item of the same kind, and left and right to the next of any.
function rove(group, event) {
  const all = [...group.querySelectorAll("button, input")];
  const items = /Left|Right/.test(event.key) ? all : all.filter((item) => item.tagName === event.target.tagName);
  const at = items.indexOf(event.target);
  const next = { ArrowDown: at + 1, ArrowRight: at + 1, ArrowUp: at - 1, ArrowLeft: at - 1, Home: 0, End: items.length - 1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  items[next]?.focus();
}

byId("skip").onclick = () => {
  update({ tab: "rows" });
  (byId("list").querySelector(".open") ?? byId("scroller")).focus();
};

document.addEventListener("focusin", ({ target }) => {
  const group = target.closest?.(".roving");
  if (group) setTabStop(group);
});

document.onkeydown = (event) => {
  if (hasModifier(event) || event.isComposing) return;
  const group = event.target.closest(".roving");
  if (group) rove(group, event);
  if (event.key === "Escape") {
    event.preventDefault();
    cancel();
  } else if (event.key === "/" && !event.target.closest("input, select")) {
    event.preventDefault();
    byId("search").focus();
  }
};
