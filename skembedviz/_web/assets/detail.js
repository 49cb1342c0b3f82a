// The panel that explains the map, or else shows the card of the pinned row.

const CARD_TEXT = 700; // characters, before "Show all"

function explanation([term, meaning]) {
  return element("p", {}, element("b", {}, term), " ", meaning);
}

function showAbout() {
  const named = namedColumn();
  const names = named ? [["Names", named.source]] : [];
  const [dots, ...numbers] = data.about;
  byId("explanations").replaceChildren(...[dots, ...names, ...numbers].map(explanation));
}

function neighborLine(row, place) {
  const about = [...textColumns, labelColumn, namedColumn()].map((column) => column && cellOf(column, row)).find(Boolean);
  const text = element("span", { className: "label" }, shortened(about ?? "", 90), " ",
    element("span", { className: "quiet" }, titleOf(row)));
  const properties = { className: "plain entry neighbor", key: `neighbor ${place}`, onclick: () => goTo(row) };
  return element("button", properties, imageOf(row, 36) ?? swatchOf(row), text);
}

function cardTexts(row) {
  const texts = element("div", { className: "texts" }, ...textsOf(row, CARD_TEXT));
  if (textColumns.some((column) => column.texts[row].length > CARD_TEXT)) {
    texts.append(element("button", { onclick: () => refill(texts, textsOf(row, Infinity)) }, "Show all"));
  }
  return texts;
}

function neighborNotes(row, neighbors) {
  if (data.neighbors && !neighbors.length) return ["Nothing is near: this row is empty, or has nothing in common with any other."];
  const isFar = ourColumn("novelty")?.values[row] > 1;
  const far = "Nothing is near: this row is farther from its nearest than 99% of the rows are from theirs.";
  return [isFar && far, data.neighborNote].filter(Boolean);
}

function cardOf(row) {
  const href = data.links?.[row];
  const neighbors = neighborsOf(row);
  const close = element("button", { className: "close", key: "close", ariaLabel: "Close the card", onclick: closeCard }, "×");
  return [
    element("div", { className: "heading" }, element("h2", {}, titleOf(row)), close),
    imageOf(row, 116),
    cardTexts(row),
    ...remarksOn(row),
    factsOf(row, [labelColumn, suggestedColumn, ...factColumns.filter((column) => column !== data.setColumn)]),
    href && element("a", { href, target: "_blank", rel: "noopener noreferrer" }, shortened(href, 40)),
    element("h2", {}, data.name ? `Nearest in the input of ${data.name}` : "Nearest in the input"),
    ...neighborNotes(row, neighbors).map((note) => quiet(note)),
    element("div", { className: "neighbors roving" }, ...neighbors.map(neighborLine)),
  ];
}

function showCard(changed) {
  const row = state.pinned;
  const hadFocus = byId("card").contains(document.activeElement);
  refill(byId("card"), row < 0 ? [] : cardOf(row));
  byId("card").hidden = row < 0;
  byId("about").hidden = row >= 0;
  byId("summary").hidden = row >= 0 || !state.selection.isFiltered;
  if (changed.has("pinned") || (row < 0 && changed.has("selection"))) byId("detail").scrollTop = 0;
  if (hadFocus && row < 0) surface.focus({ preventScroll: true });
}

watch(["map", "naming", "color", "filters"], showAbout);
watch(["map", "pinned", "color", "selection", "isDark"], showCard);
