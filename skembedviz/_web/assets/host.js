// The selection of a notebook's widget, which holds this page in a frame. It is of the
// rows of one set, by their positions in it. widget.js is the other end.

const QUIET_TIME = 120; // milliseconds without a change, after which the host is told

function linkToHost({ start, size }) {
  let isHostSpeaking = false;
  let timer = null;
  const tellHost = () => {
    const { mask, isFiltered } = state.selection;
    const selection = [];
    for (let i = 0; isFiltered && i < size; i++) if (mask[start + i]) selection.push(i);
    parent.postMessage({ selection }, "*");
  };
  watch(["filters", "keep", "sort"], (changed) => {
    const isOnlyOrder = !changed.has("filters") && !changed.has("keep") && state.keep === null;
    if (isOnlyOrder) return;
    clearTimeout(timer);
    if (!isHostSpeaking) timer = setTimeout(tellHost, QUIET_TIME);
  });
  addEventListener("message", ({ source, data: message }) => {
    if (source !== parent || !Array.isArray(message.selection)) return;
    const rows = message.selection.map((position) => start + position);
    const filters = new Map(rows.length ? [["host", { label: "set in Python", mask: maskOf(rows) }]] : []);
    isHostSpeaking = true;
    update({ filters, keep: null });
    isHostSpeaking = false;
  });
  parent.postMessage({ isReady: true }, "*");
}
