// Small parts of the page. Users' text only ever becomes a text node.

const byId = (id) => document.getElementById(id);
const NUMBER_FORMAT = new Intl.NumberFormat("en");
const numberText = (n) => NUMBER_FORMAT.format(n);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function shortened(text, most) {
  return text.length > most ? `${text.slice(0, most).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

// The parts of a name such as "card_not_working", between which a line may break.
const breakable = (text) => text.split(/(?<=_)/).flatMap((part) => [part, document.createElement("wbr")]);

// `own` is the color that the style sheet uses; `key` is what `refill` knows it by.
function element(tag, properties = {}, ...children) {
  const { own, key, style, ...others } = properties;
  const made = Object.assign(document.createElement(tag), others);
  Object.assign(made.style, style);
  if (own) made.style.setProperty("--own", own);
  if (key !== undefined) made.dataset.key = key;
  made.append(...children.filter(Boolean));
  return made;
}

// A group of the class "roving" is one stop of the Tab key: its item that has the focus,
// or else its first. The arrows reach the others.
function setTabStop(group) {
  const items = [...group.querySelectorAll("button, input")];
  const stop = items.includes(document.activeElement) ? document.activeElement : items[0];
  for (const item of items) item.tabIndex = item === stop ? 0 : -1;
}

// Replace what is in a container. The focus passes to the new element with the same
// key, or else to the container.
function refill(container, children) {
  const focused = container.contains(document.activeElement) ? document.activeElement : null;
  container.replaceChildren(...children.filter(Boolean));
  for (const group of [container, ...container.querySelectorAll(".roving")]) if (group.matches(".roving")) setTabStop(group);
  if (!focused || container.contains(document.activeElement)) return;
  const heir = container.querySelector(`[data-key="${focused.dataset.key}"]`);
  if (!heir && !container.hasAttribute("tabindex")) container.tabIndex = -1;
  (heir ?? container).focus({ preventScroll: true });
}

// A row's cell with the search's matches marked. Of a long text, the part that has
// the first match.
function markedCell(column, row, most) {
  const text = cellOf(column, row);
  const matches = matchesIn(text, patternsFor(column, state.filters.get("search")?.terms));
  let at = 0;
  if (text.length > most && matches[0]?.[1] > most) {
    const from = Math.max(matches[0][0] - Math.floor(most / 3), 0);
    const word = text.indexOf(" ", from) + 1;
    at = word && word <= matches[0][0] ? word : matches[0][0];
  }
  const stop = at + most;
  const parts = at ? ["…"] : [];
  for (const [start, end] of matches) {
    if (start >= stop || end <= at) continue;
    parts.push(text.slice(at, start), element("mark", {}, text.slice(Math.max(at, start), end)));
    at = end;
  }
  return [...parts, shortened(text.slice(at), Math.max(stop - at, 0))];
}

const sheetUrls = [];

// A row's image, cut from its sheet, in a frame of the color that is on show.
function imageOf(row, size) {
  if (!data.images?.has[row]) return null;
  const { sheets, across, side } = data.images;
  const sheet = Math.floor(row / across ** 2);
  sheetUrls[sheet] ??= URL.createObjectURL(new Blob([bytesOf(sheets[sheet])]));
  const inner = size - 4;
  const x = row % across;
  const y = Math.floor(row / across) % across;
  const style = {
    width: `${size}px`,
    height: `${size}px`,
    backgroundImage: `url(${sheetUrls[sheet]})`,
    backgroundSize: `${across * inner}px`,
    backgroundPosition: `${-x * inner}px ${-y * inner}px`,
    imageRendering: inner >= 2 * side ? "pixelated" : "auto",
  };
  return element("div", { className: "image", own: cssColorOfRow(row), style });
}

const swatchOf = (row) => element("span", { className: "swatch", own: cssColorOfRow(row) });
const quiet = (...children) => element("p", { className: "quiet" }, ...children);

function textsOf(row, most) {
  return textColumns
    .filter(({ texts }) => texts[row])
    .map((column) => element("p", { className: "text", dir: "auto" }, ...markedCell(column, row, most)));
}

function factsOf(row, columns) {
  const lines = [...new Set(columns)]
    .filter((column) => column?.name && cellOf(column, row))
    .map((column) => element("tr", {},
      element("th", {}, column.name),
      element("td", {}, ...markedCell(column, row, 500))));
  return element("table", { className: "facts" }, ...lines);
}

function remarksOn(row) {
  return [
    isNovel[row] && element("p", { className: "alert" }, "unlike any fitted row"),
    !state.selection.mask[row] && quiet("Not among the selected rows."),
  ];
}
