// What a query finds. A row must have every term: a word's start, a "whole phrase",
// or column:value.

const TERM = /(?:(?:"([^"]*)"|([^\s":]+)):)?(?:"([^"]*)"?|([^\s"]+)|(?=\s|$))/g;
const MAX_HINTS = 2;

const foldedOf = remembered((column) => (column.texts ?? column.names).map(fold));
const plainName = (name) => fold(name).replace(/[\s_]+/g, "_");

// A bare word is sought in the texts. Only a page without any looks in the labels.
const usersClasses = colorColumns.filter((column) => column.codes && column.name && !column.isGenerated && column !== suggestedColumn);
const searchedColumns = textColumns.length
  ? textColumns
  : [...usersClasses, ...(indexColumn.isNumber ? [] : [indexColumn])];

function columnNamed(name) {
  const exact = allColumns.find((column) => column.name === name);
  return exact ?? allColumns.find((column) => plainName(column.name) === plainName(name));
}

function termsOf(query) {
  const terms = [];
  for (const [, quotedName, bareName, phrase, word] of query.replace(/[“”„]/g, '"').matchAll(TERM)) {
    const name = quotedName ?? bareName;
    const column = name === undefined ? undefined : columnNamed(name);
    // With no such column the colon is part of the word, as in "10:30".
    const before = name !== undefined && !column ? `${name}:` : "";
    const text = fold(before + (phrase ?? word ?? "")).trim();
    if (text) terms.push({ column, text, pattern: patternOf(text, phrase !== undefined) });
  }
  return terms;
}

// Those of the `candidates` whose cell passes a test of its folded text.
function maskOfCells(column, test, candidates) {
  const folded = foldedOf(column);
  if (column.codes) return maskOfCodes(column, Uint8Array.from([...folded.map(test), false]));
  const mask = new Uint8Array(nRows);
  for (let i = 0; i < candidates.length; i++) if (test(folded[candidates[i]])) mask[candidates[i]] = 1;
  return mask;
}

// The rows whose cell is all of this text.
function maskOfWhole(column, text, candidates) {
  if (column.values) return maskOfComparison(column, text);
  return maskOfCells(column, (cell) => cell === text, candidates);
}

function maskInColumn(column, { text, pattern }, candidates) {
  const isComparison = column.isNumber && !column.texts && /^[<>=]|\.\./.test(text);
  if (column.values || isComparison) return maskOfComparison(column, text);
  // label:1 is the class "1", and not "10" as well.
  const isWhole = column.isNumber || (!textColumns.includes(column) && foldedOf(column).includes(text));
  if (isWhole) return maskOfWhole(column, text, candidates);
  return maskOfCells(column, (cell) => pattern.test(cell), candidates);
}

function rowsWithTerm(term, candidates) {
  if (term.column) return rowsIn(maskInColumn(term.column, term, candidates), candidates);
  const found = new Uint8Array(nRows);
  for (const column of searchedColumns) {
    const mask = column.isNumber
      ? maskOfWhole(column, term.text, candidates)
      : maskOfCells(column, (cell) => term.pattern.test(cell), candidates);
    for (let row = 0; row < nRows; row++) found[row] |= mask[row];
  }
  return rowsIn(found, candidates);
}

// The queries that find a word as the value of a column in which it was not sought.
function hintsFor(terms) {
  if (terms.some((term) => term.column)) return [];
  const text = terms.map((term) => term.text).join(" ");
  const quoted = (part) => (/[\s:]/.test(part) ? `"${part}"` : part);
  return usersClasses
    .filter((column) => !searchedColumns.includes(column) && foldedOf(column).includes(text))
    .slice(0, MAX_HINTS)
    .map((column) => `${quoted(column.name)}:${quoted(text)}`);
}

// Null if the query has no term yet.
function searchFilter(query) {
  const terms = termsOf(query);
  if (!terms.length) return null;
  let rows = drawnRows;
  for (const term of terms) rows = rowsWithTerm(term, rows);
  // What nothing else has may be the index of a row.
  const id = fold(query.trim());
  const mayBeIndex = !rows.length && (indexColumn.texts || /^\d+$/.test(id));
  const mask = mayBeIndex ? maskOfWhole(indexColumn, id, drawnRows) : maskOf(rows);
  return { label: `search: ${query.trim()}`, mask, query, terms, hints: hintsFor(terms) };
}

// The patterns to mark in the cells of a column.
function patternsFor(column, terms = []) {
  const isSought = (term) => (term.column ? term.column === column : searchedColumns.includes(column));
  return column.values ? [] : terms.filter(isSought).map((term) => term.pattern);
}
