// The selected rows as a file for a spreadsheet.

const NEGATIVE_NUMBER = /^-(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

// Text that a spreadsheet would run as a formula gets an apostrophe in front.
function csvCell(text) {
  const isFormula = /^\s*[=+\-@]|^[\t\r]/.test(text) && !NEGATIVE_NUMBER.test(text);
  const safe = isFormula ? `'${text}` : text;
  return /[",;\t\n\r]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function csvOf(rows) {
  const columns = data.links ? [...allColumns, { name: data.linkName, texts: data.links }] : allColumns;
  const lines = [`\ufeff${columns.map(({ name }) => csvCell(name))}\r\n`];
  for (const row of rows) lines.push(`${columns.map((column) => csvCell(cellOf(column, row, true)))}\r\n`);
  return new Blob([lines.join("")], { type: "text/csv" });
}

function downloadSelection() {
  const href = URL.createObjectURL(csvOf(state.selection.rows));
  element("a", { href, download: "selection.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60e3);
}
