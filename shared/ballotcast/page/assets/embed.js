// For a page that embeds Ballotcast's frames: it makes each one as tall as its content.
(() => {
  const frames = () => [...document.querySelectorAll("iframe")];
  addEventListener("message", ({ data, source }) => {
    const frame = frames().find((each) => each.contentWindow === source);
    if (!frame || data?.ballotcast !== "height" || !Number.isFinite(data.height)) return;
    const style = getComputedStyle(frame);
    const edges = ["borderTopWidth", "borderBottomWidth", "paddingTop", "paddingBottom"];
    const height = edges.reduce((sum, edge) => sum + parseFloat(style[edge]), data.height);
    // With its border inside its width, a frame that is 100% wide stays within its column.
    Object.assign(frame.style, { boxSizing: "border-box", height: `${height}px` });
    source.postMessage({ ballotcast: "sized" }, "*");
  });
  // A frame that loaded before this script has already spoken, so it is asked again.
  for (const frame of frames()) frame.contentWindow?.postMessage({ ballotcast: "measure" }, "*");
})();
