// The front end of the notebook's widget: the page in a frame. host.js is the other end.

function render({ model, el }) {
  el.innerHTML = model.get("_frame");
  const frame = el.firstElementChild;
  let shown = ""; // the selection that the page has, which it need not be told

  const tellPage = () => {
    const selection = model.get("selection");
    if (selection.join() === shown) return;
    shown = selection.join();
    frame.contentWindow?.postMessage({ selection }, "*");
  };
  const hearPage = ({ source, data }) => {
    if (source !== frame.contentWindow) return;
    if (data.isReady) { // which it is anew each time that the notebook moves the frame
      shown = "";
      tellPage();
    } else {
      shown = data.selection.join();
      model.set("selection", data.selection);
      model.save_changes();
    }
  };
  model.on("change:selection", tellPage);
  addEventListener("message", hearPage);
  return () => {
    model.off("change:selection", tellPage);
    removeEventListener("message", hearPage);
  };
}

export default { render };
