// The words that tell the selected texts from the others. They are those of `describe`,
// and `_analysis/topics.py` gives the reason for each step.

const { terms, rules } = data.summary;
const CHINESE = new RegExp(`^${rules.chinese}`, "u");
const UNSPACED_RUN = new RegExp(`^${rules.unspaced}`, "u");

// Where each row's terms start among `terms.indices`, and how many rows have each term.
const termIndexOf = remembered(({ counts, indices, vocabulary }) => {
  const starts = new Uint32Array(nRows + 1);
  for (let row = 0; row < nRows; row++) starts[row + 1] = starts[row] + counts[row];
  const totals = new Uint32Array(vocabulary.length);
  for (let at = 0; at < indices.length; at++) totals[indices[at]]++;
  return { starts, totals };
});

function bonusOf(term) {
  if (term.includes(" ")) return rules.phraseBonus;
  return UNSPACED_RUN.test(term) ? 1 + term.length / 8 : 1;
}

// Whether two words are forms of one, or pieces of one run of text.
function areAlike(a, b) {
  const [first, second] = [[...a], [...b]];
  if (CHINESE.test(a)) return first.some((letter) => second.includes(letter));
  if (UNSPACED_RUN.test(a)) return first.slice(2).some((_, i) => b.includes(a.slice(i, i + 3)));
  const n = clamp(Math.min(first.length, second.length) - 1, 3, 5);
  return first.slice(0, n).join("") === second.slice(0, n).join("");
}

// The terms that are far more common in `size` of `total` texts, the best first, and none
// with a word like one of an earlier term.
function candidateTerms(counts, size, total) {
  const { totals } = termIndexOf(terms);
  const least = Math.max(2, rules.leastShare * size);
  const frequent = [];
  counts.forEach((count, id) => {
    if (count < least) return;
    const ratio = count / size / ((totals[id] - count + 1) / (total - size + 1));
    if (ratio > rules.leastRatio) frequent.push({ id, count, weight: Math.log(ratio) * bonusOf(terms.vocabulary[id]) });
  });
  frequent.sort((a, b) => b.count * b.weight - a.count * a.weight || a.id - b.id);
  const used = [], kept = [];
  for (const term of frequent) {
    const words = terms.vocabulary[term.id].split(/\s+/).filter((word) => word && word !== "not");
    if (words.some((word) => used.some((other) => areAlike(word, other)))) continue;
    used.push(...words);
    if (kept.push(term) === rules.nCandidates) break;
  }
  return kept;
}

// The best candidates, each for the texts that the earlier ones leave out.
function coveringTerms(candidates, rows) {
  const { starts } = termIndexOf(terms);
  const bits = new Uint32Array(terms.vocabulary.length); // the candidates are under 32
  candidates.forEach(({ id }, place) => (bits[id] = 1 << place));
  let left = new Uint32Array(rows.length);
  rows.forEach((row, i) => {
    for (let at = starts[row]; at < starts[row + 1]; at++) left[i] |= bits[terms.indices[at]];
  });
  const chosen = [];
  while (chosen.length < Math.min(rules.nEffects, candidates.length)) {
    const merits = candidates.map((term, place) => {
      let nLeft = 0;
      for (let i = 0; i < left.length; i++) nLeft += (left[i] >> place) & 1;
      return chosen.includes(term) ? 0 : term.weight * (nLeft + rules.repeatWeight * (term.count - nLeft));
    });
    const best = merits.indexOf(Math.max(...merits));
    chosen.push(candidates[best]);
    left = left.filter((own) => !((own >> best) & 1));
  }
  return chosen;
}

// Each word as { word, count, total }: how many of these rows have it, and of all rows.
function tellingWords(rows) {
  const { starts, totals } = termIndexOf(terms);
  const { texts } = textColumns[0];
  const counts = new Uint32Array(terms.vocabulary.length);
  for (const row of rows) for (let at = starts[row]; at < starts[row + 1]; at++) counts[terms.indices[at]]++;
  const size = rows.reduce((sum, row) => sum + Boolean(texts[row]), 0);
  const total = texts.reduce((sum, text) => sum + Boolean(text), 0);
  if (size === total) return [];
  return coveringTerms(candidateTerms(counts, size, total), rows)
    .map(({ id, count }) => ({ word: terms.vocabulary[id], count, total: totals[id] }));
}
