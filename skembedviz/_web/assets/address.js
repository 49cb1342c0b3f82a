// The view in the address, as "#v=<id of the map>.<JSON in base64>". Each step is an
// entry of the history. A page in a frame, as in a notebook, leaves the address alone.

const MAX_FRAGMENT = 100e3; // characters
const MAX_FILTERS = 200;
const WRITE_DELAY = 120; // milliseconds; browsers refuse over ten writes a second
const MOVE_PAUSE = 700; // milliseconds, after which a move of the camera is a new step

// Whoever sent an address wrote it, so each of its values passes one of these, or throws.
function checked(value, isValid) {
  if (!isValid) throw new RangeError("not a view of this page");
  return value;
}
const whole = (value, least, most) => checked(value, Number.isInteger(value) && value >= least && value <= most);
const itemOf = (items, place) => items[whole(place, 0, items.length - 1)];
const listOf = (values, most, read) => checked(values, Array.isArray(values) && values.length <= most).map(read);
const textOf = (value) => checked(value, typeof value === "string" && value.length <= MAX_QUERY);
const finite = (value) => checked(value, Number.isFinite(value));
const flag = (value) => checked(value, typeof value === "boolean");
const orNull = (convert) => (value) => (value === null ? null : convert(value));

function classesOf(isListed) {
  return (place, codes) => {
    const column = itemOf(allColumns, place);
    const isShown = new Uint8Array(column.names.length + 1).fill(!isListed);
    for (const code of listOf(codes, isShown.length, (code) => whole(code, 0, column.names.length))) isShown[code] = isListed;
    return [classFilterId(column), classFilter(column, isShown)];
  };
}

// For the first item of each filter's `spec`: from its other items to [id, filter].
const FILTERS = new Map(Object.entries({
  search: (query) => ["search", searchFilter(textOf(query))],
  only: classesOf(true),
  not: classesOf(false),
  range(place, low, high) {
    const column = itemOf(allColumns, place);
    const ends = [low, high].map((end) => checked(end, column.isNumber && (!textOf(end) || spanOf(column, end))));
    return [rangeFilterId(column), rangeFilter(column, ...ends)];
  },
  mark(place, which) {
    const mark = itemOf(marksOf(itemOf(allColumns, place)), which);
    return [mark.id, mark];
  },
  added: (which) => [itemOf(addedMarks, which).id, addedMarks[which]],
  finding: (which) => ["finding", findingFilter(itemOf(data.findings, which))],
  lasso(map, frame, pixels) {
    checked(null, frame.length === 3 && frame[2] > 0 && pixels.length % 2 === 0);
    const corners = listOf(pixels, 2 * MAX_CORNERS, (pixel) => whole(pixel, -1e9, 1e9));
    return ["lasso", lassoFilter(itemOf(data.maps, map), listOf(frame, 3, finite), corners)];
  },
}));

function readFilters(specs) {
  // One of each, for each takes a pass over all rows.
  const kinds = listOf(specs, MAX_FILTERS, ([kind, place]) => (["search", "lasso", "finding"].includes(kind) ? kind : `${kind} ${place}`));
  checked(null, new Set(kinds).size === kinds.length);
  return new Map(specs.map(([kind, ...rest]) => FILTERS.get(kind)(...rest)).map((pair) => checked(pair, pair[1])));
}

function readCamera(values) {
  const [x, y, zoom] = listOf(values, 3, finite);
  const reach = 1.001 * Math.max(...data.maps.flatMap(({ extent }) => extent.flat()).map(Math.abs));
  return checked({ x, y, zoom }, Math.max(Math.abs(x), Math.abs(y)) <= reach && zoom * Math.max(reach, 1) > 1e-3 && zoom <= MAX_ZOOM);
}

const among = (items) => [(item) => items.indexOf(item), (place) => itemOf(items, place)];
const same = (value) => value;

// The keys of the state that an address holds, each with how it is written and read.
const FIELDS = {
  map: among(data.maps),
  color: among(colorColumns),
  naming: among(["auto", null, ...classColumns]),
  leading: among([null, ...new Set([...allColumns, ...colorColumns])]),
  tab: among(["detail", "key", "rows", ...(hasFindingsPanel ? ["findings"] : [])]),
  opened: [(columns) => columns.map(among(filterColumns)[0]), (places) => listOf(places, filterColumns.length, among(filterColumns)[1])],
  filters: [(filters) => [...filters.values()].map(({ spec }) => spec), readFilters],
  sort: [
    orNull(({ column, isDescending }) => [allColumns.indexOf(column), isDescending]),
    orNull(([place, isDescending]) => ({ column: itemOf(allColumns, place), isDescending: flag(isDescending) })),
  ],
  keep: [same, orNull((keep) => whole(keep, 1, Infinity))],
  pinned: [same, (row) => checked(row, whole(row, -1, nRows - 1) < 0 || isDrawn[row])],
  hasPictures: [same, (value) => flag(value) && Boolean(data.images)],
  camera: [({ x, y, zoom }) => [x, y, zoom].map((value) => Number(value.toPrecision(8))), readCamera],
};

// Empty for the first view. Any other holds only what differs from that.
function currentFragment() {
  const first = initialState();
  const changed = Object.entries(FIELDS)
    .map(([key, [write]]) => [key, write(state[key]), write(first[key])])
    .filter(([, now, before]) => JSON.stringify(now) !== JSON.stringify(before));
  if (!changed.length) return "";
  const bytes = new TextEncoder().encode(JSON.stringify(Object.fromEntries(changed)));
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#v=${data.id}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

// The state that the address holds. If it has none, null after a notice, which never
// repeats the address.
function stateInAddress() {
  if (!location.hash) return initialState();
  const [, id, base64] = location.hash.match(/^#v=(\w+)\.([\w-]+)$/) ?? [];
  if (id && id !== data.id) return showNotice("This link is to a view of another map, so it was ignored.");
  try {
    checked(null, id && base64.length <= MAX_FRAGMENT);
    const bytes = bytesOf(base64.replaceAll("-", "+").replaceAll("_", "/"));
    const fields = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
    const read = ([key, value]) => [key, FIELDS[checked(key, Object.hasOwn(FIELDS, key))][1](value)];
    return { ...initialState(), ...Object.fromEntries(Object.entries(checked(fields, fields.constructor === Object)).map(read)) };
  } catch {
    return showNotice("This link is broken, perhaps cut short, so it was ignored.");
  }
}

function showNotice(text) {
  byId("notice").textContent = text;
  return null;
}

// What goes on over several updates, and is one step; null for any other change.
function runOf(changed) {
  const keys = Object.keys(FIELDS).filter((key) => changed.has(key) && key !== "tab");
  const field = document.activeElement.id;
  if (`${keys}` === "camera") return "camera";
  return `${keys}` === { search: "filters", keep: "keep" }[field] ? field : null;
}

function keepInAddress() {
  const addressOf = (fragment) => location.href.split("#")[0] + fragment;
  let isRestoring = false;
  let last = { fragment: currentFragment(), run: null, time: 0 };
  let timer = null;
  const replace = () => {
    clearTimeout(timer);
    timer = null;
    history.replaceState(null, "", addressOf(last.fragment));
  };
  watch(Object.keys(FIELDS), (changed) => {
    const fragment = currentFragment();
    if (isRestoring || fragment === last.fragment) return;
    showNotice("");
    const run = runOf(changed), time = performance.now();
    const goesOn = run && run === last.run && (run !== "camera" || time - last.time < MOVE_PAUSE);
    if (goesOn || (changed.size === 1 && changed.has("tab"))) {
      last = { fragment, run, time };
      clearTimeout(timer);
      timer = setTimeout(replace, WRITE_DELAY);
    } else {
      if (timer !== null) replace();
      last = { fragment, run, time };
      history.pushState(null, "", addressOf(fragment));
    }
  });
  addEventListener("hashchange", () => {
    clearTimeout(timer);
    timer = null;
    showNotice("");
    const restored = stateInAddress();
    isRestoring = true;
    if (restored) update(restored);
    isRestoring = false;
    last = { fragment: currentFragment(), run: null, time: 0 };
  });
  byId("link").hidden = false;
  byId("link").onclick = async () => {
    replace();
    try {
      await navigator.clipboard.writeText(location.href);
      showNotice("Link copied. With another copy of this file, use the part from “#” on.");
    } catch {
      showNotice("This browser would not copy the link. Copy it from the address bar.");
    }
  };
  byId("notice").onclick = () => showNotice("");
}
