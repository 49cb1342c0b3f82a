// Reading a query into terms. A term is a word's start, a "whole phrase", or a value or
// a comparison in one column. It has a `problem` if it can find nothing as written.
// A query is a list of clauses, and a clause a list of terms of which a row needs one.

const MAX_QUERY = 500; // characters
const N_EXAMPLES = 4; // values that a problem lists

const foldedOf = remembered((column) => (column.texts ?? column.names).map(fold));

// Each column with the pattern of its name and a sign, as in "age:", "age >" or "age: >=".
// The longest names come first, and a space may stand for an underscore.
const columnPatterns = allColumns
  .toSorted((a, b) => b.name.length - a.name.length)
  .map((column) => {
    const name = escaped(fold(column.name)).replace(/[\s_]+/g, "[\\s_]+");
    return { column, pattern: new RegExp(`^(?:"${name}"|${name})\\s*(?::|(?=[<>=]|!=))\\s*([<>]=?|[!=]?=)?\\s*`) };
  });

// A column of sentences is searched as the texts are, and not by its whole values.
const isProse = remembered((column) => {
  if (textColumns.includes(column)) return true;
  if (column.ours) return false;
  const values = column.texts ?? column.names;
  const sample = values.slice(0, 200);
  const nWords = sample.join(" ").split(" ").length / sample.length;
  return nWords > 4 || (nWords > 1.5 && values.length > Math.max(nRows / 4, 30));
});

// A quoted phrase, or a word. A comma ends a word, unless it lies between digits.
const VALUE = /^(?:"([^"]*)"?|((?:[^\s",;]|(?<=\d),(?=\d))*))/;
const NUMBERS = /^"([^"]*)"?|^((?:[^\s",;]|(?<=\d),(?=\d))*(?:\s*(?:\.\.|–|\s-\s|\sto\s)\s*[-+.\d][^\s",;]*)?)/;

function wordTerm(column, [whole, phrase, word]) {
  // A full stop, a question mark or a star after a word is no part of it.
  const text = (phrase ?? word.replace(/(?<=[\p{L}\p{N}\p{M}])[.!?*]+$/u, "")).trim();
  return { length: whole.length, column, text, pattern: patternOf(text, phrase !== undefined) };
}

function numberTerm(column, sign, rest) {
  const [whole, quoted, bare] = rest.match(NUMBERS);
  const text = (quoted ?? bare).trim();
  const test = comparisonOf(column, sign, text);
  const example = column.isDate ? "2024-03, >2024-03-15 or 2023..2024" : "5, >5 or 2..5";
  const problem = test ? null : `${column.name} takes ${column.isDate ? "a date" : "a number"}, such as ${example}.`;
  return { length: whole.length, column, text, test, problem };
}

// label:1 is the class "1", and not "10" as well. A class may have spaces in its name.
function classTerm(column, rest) {
  const term = wordTerm(column, rest.match(VALUE));
  if (!term.text || isProse(column)) return term;
  const starts = (name) => name && rest.startsWith(name) && /^(?:$|[\s,;])/.test(rest.slice(name.length, name.length + 1));
  const name = foldedOf(column).reduce((best, own) => (own.length > best.length && starts(own) ? own : best), "");
  if (name) return { length: name.length, column, text: name, pattern: patternOf(name, true), isWhole: true };
  if (foldedOf(column).includes(term.text)) return { ...term, isWhole: true };
  if (!column.names || foldedOf(column).some((own) => term.pattern.test(own))) return term;
  const examples = column.names.slice(0, N_EXAMPLES).map((own) => shortened(own, 24)).join(", ");
  const more = column.names.length > N_EXAMPLES ? ", …" : ".";
  return { ...term, problem: `${column.name} has no value “${term.text}”. It has ${examples}${more}` };
}

// The first term of a folded query, with its `length` in that.
function firstTerm(rest, typed) {
  const named = columnPatterns.filter(({ pattern }) => pattern.test(rest));
  if (!named.length) return wordTerm(undefined, rest.match(VALUE));
  // "Age" and "age" may both be columns.
  const { column, pattern } = named.find((each) => typed.includes(each.column.name)) ?? named[0];
  const [head, sign = ""] = rest.match(pattern);
  const after = rest.slice(head.length);
  let term = column.isNumber ? numberTerm(column, sign, after) : classTerm(column, after);
  if (term.text === MISSING && !term.isWhole && !textColumns.includes(column)) term = { ...term, isMissing: true, problem: null };
  term.isNegated = sign === "!=";
  if (!column.isNumber && /[<>]/.test(sign)) {
    // Classes such as "<5" are no comparison.
    const literal = classTerm(column, rest.slice(head.lastIndexOf(sign)));
    if (literal.isWhole) return { ...literal, length: head.lastIndexOf(sign) + literal.length };
    term.problem = `${column.name} holds no numbers to compare.`;
  }
  return { ...term, length: head.length + term.length };
}

// After "town:York", ",Leeds" is one more town.
function furtherClass({ column, isWhole }, rest) {
  const term = isWhole && rest.startsWith(",") && classTerm(column, rest.slice(1));
  return term?.isWhole ? { ...term, length: term.length + 1 } : null;
}

function clausesOf(query) {
  const clauses = [];
  let rest = fold(query.slice(0, MAX_QUERY)).replace(/[“”„]/g, '"').replace("≥", ">=").replace("≤", "<=");
  while (/[^\s,;]/.test(rest)) {
    const last = clauses.at(-1)?.at(-1);
    const further = last ? furtherClass(last, rest) : null;
    // "and" and "or" join two terms, and a minus before a word or a column negates it.
    const [start, joint, minus] = further ? [""] : rest.match(last ? /^[\s,;]*(?:(and|or)\s+(?=\S))?(-(?=[\p{L}"]))?/u : /^[\s,;]*()(-(?=[\p{L}"]))?/u);
    const term = further ?? firstTerm(rest.slice(start.length), query);
    rest = rest.slice(start.length + term.length);
    term.isNegated = further ? last.isNegated : Boolean(minus) !== Boolean(term.isNegated);
    // No row is of two classes of one column, so either must be meant.
    const isOtherClass = term.isWhole && !term.isNegated && last?.isWhole && !last.isNegated && last.column === term.column;
    if (!term.text) continue;
    if (joint === "or" || isOtherClass) clauses.at(-1).push(term);
    else clauses.push([term]);
  }
  return clauses;
}
