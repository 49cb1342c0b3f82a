// Parts of the page. Users' text only ever becomes a text node.

const byId = (id) => document.getElementById(id);
const counted = (n, noun, plural = `${noun}s`) =>
  `${n.toLocaleString("en")} ${n === 1 ? noun : plural}`;
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

function element(tag, properties = {}, ...children) {
  const { own, style, ...others } = properties;
  const made = Object.assign(document.createElement(tag), others);
  Object.assign(made.style, style);
  if (own) made.style.setProperty("--own", own);
  made.append(...children.filter(Boolean));
  return made;
}

const sheetUrls = [];

// A row's image, cut from its sheet, in a frame of the color that is on show.
function imageOf(row, size) {
  if (!data.images?.has[row]) return null;
  const { sheets, across, side } = data.images;
  const sheet = Math.floor(row / across ** 2);
  sheetUrls[sheet] ??= URL.createObjectURL(new Blob([bytesOf(sheets[sheet])]));
  const inner = size - 4;
  const [x, y] = [row % across, Math.floor(row / across) % across];
  const style = {
    width: `${size}px`,
    height: `${size}px`,
    backgroundImage: `url(${sheetUrls[sheet]})`,
    backgroundSize: `${across * inner}px`,
    backgroundPosition: `${-x * inner}px ${-y * inner}px`,
    imageRendering: inner >= 2 * side ? "pixelated" : "auto",
  };
  return element("div", { className: "image", own: cssColor(state.column, row), style });
}

function textsOf(row, most) {
  return data.texts
    .filter(({ values }) => values[row])
    .map(({ values }) => element("p", { className: "text" }, shortened(values[row], most)));
}

function factsOf(row, columns) {
  const facts = columns.map((column) => [column.name, cellOf(column, row)]);
  if (data.novel.includes(row)) facts.push(["novel", "unlike any fitted row"]);
  const lines = facts
    .filter(([, value]) => value)
    .map(([name, value]) => element("tr", {}, element("th", {}, name), element("td", {}, value)));
  return element("table", {}, ...lines);
}
