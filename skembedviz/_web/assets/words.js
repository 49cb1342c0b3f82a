// Finding a word in a text, whatever its case and its accents.

const NOT_ASCII = /[^\0-\x7f]/;
// Accents, and the vowel points of Hebrew and Arabic. The marks of other scripts are
// letters in their own right.
const ACCENTS = /[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u0652\u0670]/g;
const PLAIN = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ", "’": "'" };
const NOT_PLAIN = new RegExp(`[${Object.keys(PLAIN).join("")}]`, "g");
const UNSPACED_SCRIPTS = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"];
const UNSPACED = `[ー${UNSPACED_SCRIPTS.map((script) => `\\p{sc=${script}}`).join("")}]`;
const LETTER = `(?:(?!${UNSPACED})[\\p{L}\\p{N}\\p{M}])`; // of a script with spaces

function fold(text) {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  const bare = text.normalize("NFKD").replace(ACCENTS, "").toLowerCase();
  return bare.replace(NOT_PLAIN, (letter) => PLAIN[letter]).normalize("NFC");
}

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

// A pattern for a folded `term` at the start of a word; `isWhole` wants its end too.
function patternOf(term, isWhole) {
  const body = escaped(term).replace(/\s+/g, "\\s+");
  // It looks behind only once the term is found, which is several times faster.
  const start = new RegExp(`^${LETTER}`, "u").test(term) ? `(?<!${LETTER}${body})` : "";
  const end = isWhole && new RegExp(`${LETTER}$`, "u").test(term) ? `(?!${LETTER})` : "";
  return new RegExp(body + start + end, "u");
}

// A text folded, and for each place in that the start and the end of its own letter.
function foldedWithPlaces(text) {
  if (!NOT_ASCII.test(text)) return { folded: fold(text), startOf: (i) => i, endOf: (i) => i + 1 };
  const letters = [];
  let folded = "";
  for (const { segment, index } of new Intl.Segmenter().segment(text)) {
    folded += fold(segment);
    while (letters.length < folded.length) letters.push([index, index + segment.length]);
  }
  return { folded, startOf: (i) => letters[i][0], endOf: (i) => letters[i][1] };
}

// Where the patterns match in a text, as [start, end] in order.
function matchesIn(text, patterns) {
  if (!patterns.length) return [];
  const { folded, startOf, endOf } = foldedWithPlaces(text);
  return patterns
    .flatMap((pattern) => [...folded.matchAll(new RegExp(pattern, "gu"))])
    .map((match) => [startOf(match.index), endOf(match.index + match[0].length - 1)])
    .sort((a, b) => a[0] - b[0]);
}
