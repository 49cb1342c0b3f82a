// Sphinx centers an excerpt on a word's stem, which may be in no text: "novelty" becomes
// "novelti". The words as they were typed are tried too, and win where they are found.
document.addEventListener("DOMContentLoaded", () => {
  if (typeof Search === "undefined") return;
  const summarize = Search.makeSearchSummary;
  const typed = (new URLSearchParams(location.search).get("q") ?? "").match(/\w+/g) ?? [];
  Search.makeSearchSummary = (html, stems, anchor) => summarize(html, [...stems, ...typed], anchor);
});
