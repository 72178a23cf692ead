// In a frame, tell the page outside how tall the content is. assets/embed.js listens, and so do pym.js and AMP.

function reportHeight() {
  const height = Math.ceil(document.body.getBoundingClientRect().height);
  const [pymId] = address.read("childId");
  parent.postMessage({ ballotcast: "height", height }, "*");
  parent.postMessage({ sentinel: "amp", type: "embed-size", height }, "*");
  if (pymId) parent.postMessage(["pym", pymId, "height", height].join("xPYMx"), "*");
}

if (parent !== window) {
  new ResizeObserver(reportHeight).observe(document.body);
  addEventListener("message", ({ data }) => {
    if (data?.ballotcast === "measure") reportHeight();
    // A scroll bar narrows the text, which changes the height that would make it go. A frame that is sized needs none.
    if (data?.ballotcast === "sized") root.style.scrollbarWidth = "none";
  });
}
