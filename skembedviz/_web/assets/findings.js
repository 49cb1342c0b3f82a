// The list of findings. A click on one shows its rows, in the colors that tell of it.

function showFinding(finding) {
  const filter = findingFilter(finding);
  const color = colorColumns[finding.color] ?? initialState().color;
  update({
    filters: new Map([["finding", filter]]), keep: null, sort: null, pinned: -1,
    color, leading: colorColumns[finding.leading] ?? null, camera: cameraFor(filter.order),
  });
}

function findingLines(finding, key) {
  const isOn = state.filters.get("finding")?.finding === finding;
  const onclick = () => (isOn ? setFilter("finding", null) : showFinding(finding));
  return [
    element("button", { className: "plain finding", key, ariaPressed: isOn, onclick }, element("b", {}, finding.kind), " ", finding.text),
    isOn && quiet(finding.explanation),
  ];
}

const hasFindingsPanel = data.findings.length + data.findingsNotes.length > 0;
byId("findings").hidden = byId("tabs").querySelector("[value=findings]").hidden = !hasFindingsPanel;
byId("findings-advice").hidden = !data.findings.length;
byId("findings-notes").append(...data.findingsNotes.map((note) => quiet(note)));

watch(["filters"], () => {
  refill(byId("findings-list"), data.findings.flatMap(findingLines));
  byId("findings-list").querySelector("[aria-pressed=true] + p")?.scrollIntoView({ block: "nearest" });
});
