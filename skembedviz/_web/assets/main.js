// Start the page.

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
darkScheme.onchange = () => update({ isDark: darkScheme.matches });

for (const column of searchedColumns) foldedOf(column); // so that the first search is as fast as any
const isFramed = window !== top;
const linked = isFramed ? null : stateInAddress();
update({ ...(linked ?? initialState()), isDark: darkScheme.matches });
if (!isFramed) keepInAddress();
if (data.linkedSet !== null) linkToHost(data.sets[data.linkedSet]);
document.body.dataset.ready = "true";
