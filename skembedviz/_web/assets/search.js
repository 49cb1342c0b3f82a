// What a query finds: the rows that have a term of every clause.

const MAX_HINTS = 2;

// A bare word is sought in the texts. Only a page without any looks in the classes.
const usersClasses = colorColumns.filter((column) => column.codes && column.name && !column.isGenerated && column !== suggestedColumn);
const searchedColumns = textColumns.length
  ? textColumns
  : [...usersClasses, ...(indexColumn.isNumber ? [] : [indexColumn])];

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
  if (column.values) return maskOfNumbers(column, comparisonOf(column, "", text) ?? (() => false));
  return maskOfCells(column, (cell) => cell === text, candidates);
}

function maskInColumn({ column, text, pattern, test, isWhole, isMissing }, candidates) {
  if (isMissing) return maskOf(candidates.filter((row) => cellOf(column, row, true) === ""));
  if (test) return maskOfNumbers(column, test);
  return isWhole ? maskOfWhole(column, text, candidates) : maskOfCells(column, (cell) => pattern.test(cell), candidates);
}

function unionOf([first = new Uint8Array(nRows), ...others]) {
  for (const mask of others) for (let row = 0; row < nRows; row++) first[row] |= mask[row];
  return first;
}

// It is right for the `candidates` alone.
function maskOfTerm(term, candidates) {
  if (term.problem) return new Uint8Array(nRows);
  const inColumn = (column) => (column.isNumber
    ? maskOfWhole(column, term.text, candidates)
    : maskOfCells(column, (cell) => term.pattern.test(cell), candidates));
  const mask = term.column ? maskInColumn(term, candidates) : unionOf(searchedColumns.map(inColumn));
  return term.isNegated ? mask.map((has) => 1 - has) : mask;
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

// What is wrong with a query that finds nothing, if that can be told.
function problemOf(terms) {
  const name = terms.map((term) => !term.column && term.text.match(/^(\p{L}[^:<>=]*)[:<>=]/u)?.[1]).find(Boolean);
  const ofName = name && `There is no column “${name}”. “Filter by” lists them.`;
  const ofChain = terms.some((term) => !term.column && /^[-\d.]+[<>]/.test(term.text)) && "Name the column first, as in age:30..40.";
  return terms.find((term) => term.problem)?.problem ?? (ofName || ofChain);
}

// Null if the query has no term yet.
function searchFilter(query) {
  const clauses = clausesOf(query), terms = clauses.flat();
  if (!terms.length) return null;
  let rows = drawnRows;
  for (const clause of clauses) rows = rowsIn(unionOf(clause.map((term) => maskOfTerm(term, rows))), rows);
  // What nothing else has may be the index of a row.
  const id = fold(query.trim());
  const mayBeIndex = !rows.length && (indexColumn.texts || /^\d+$/.test(id));
  const mask = mayBeIndex ? maskOfWhole(indexColumn, id, drawnRows) : maskOf(rows);
  const problem = mask.includes(1) ? null : problemOf(terms);
  return { label: `search: ${query.trim()}`, mask, spec: ["search", query], query, terms, hints: hintsFor(terms), problem };
}

// The patterns to mark in the cells of a column.
function patternsFor(column, terms = []) {
  const isSought = (term) => (term.column ? term.column === column : searchedColumns.includes(column));
  return column.values ? [] : terms.filter((term) => term.pattern && !term.isNegated && isSought(term)).map((term) => term.pattern);
}
