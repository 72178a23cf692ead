// A chart's values by mouse, finger and arrow keys, and as text. All come from the `tip` of each row of its data.

/** The marks that have a tip, in the order of their data, each with its box in the chart's own pixels. */
function stopsOf(view) {
  const stops = new Map();
  const visit = (item, left, top) => {
    for (const mark of item.items ?? []) {
      for (const each of mark.items) {
        if (mark.marktype === "group") visit(each, left + (each.x ?? 0), top + (each.y ?? 0));
        if (mark.marktype === "group" || typeof each.tooltip !== "string") continue;
        // The points of a line share its bounds, so each stands for itself alone.
        const { x1, x2, y1, y2 } = mark.marktype === "line" ? { x1: each.x, x2: each.x, y1: each.y, y2: each.y } : each.bounds;
        if (!stops.has(each.tooltip)) stops.set(each.tooltip, { tip: each.tooltip, type: mark.marktype, boxes: [] });
        stops.get(each.tooltip).boxes.push({ x1: x1 + left, x2: x2 + left, y1: y1 + top, y2: y2 + top });
      }
    }
  };
  const { left, top } = view.padding();
  const [x, y] = view.origin();
  visit({ items: [view.scenegraph().root] }, left + x, top + y);
  return [...stops.values()];
}

/** How far a point is from a stop. A column counts across only, and a dot wins over what lies under it. */
function distance({ type, boxes }, x, y) {
  const gap = (at, low, high) => Math.max(low - at, at - high, 0);
  const from = (box, next = box) => {
    const across = gap(x, Math.min(box.x1, next.x1), Math.max(box.x2, next.x2));
    const down = gap(y, Math.min(box.y1, next.y1), Math.max(box.y2, next.y2));
    return type === "rect" ? across + down / 1000 + 3 : Math.hypot(across, down);
  };
  return Math.min(...boxes.map((box, index) => from(box, type === "line" ? boxes[index + 1] : box)));
}

function startPointing(plot, chart) {
  const stops = () => (chart.drawn ? (chart.stops ??= stopsOf(chart.drawn.view)) : []);
  const scale = () => plot.clientWidth / chart.width;
  const marker = element("i", { className: "marker" });
  let current = -1;

  const show = (index) => {
    const stop = stops()[(current = index)];
    if (!stop) return hide();
    const middle = (key) => (stop.boxes[0][key] + stop.boxes.at(-1)[key]) / 2;
    const { x1, x2, y1, y2 } = stop.boxes.length > 2 ? stop.boxes[stop.boxes.length >> 1] : { x1: middle("x1"), x2: middle("x2"), y1: middle("y1"), y2: middle("y2") };
    const [x, y] = [(scale() * (x1 + x2)) / 2, (scale() * (y1 + y2)) / 2];
    const [width, height] = stop.type === "rect" ? [2, Math.max(scale() * (y2 - y1), 8)] : [16, 16];
    Object.assign(marker.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    plot.append(marker);
    const frame = plot.getBoundingClientRect();
    showTip(stop.tip, frame.x + x, frame.y + y - height / 2 + 14);
  };
  const hide = () => {
    marker.remove();
    showTip(null);
  };
  plot.onpointerdown = plot.onpointermove = ({ clientX, clientY }) => {
    const frame = plot.getBoundingClientRect();
    const distances = stops().map((stop) => distance(stop, (clientX - frame.x) / scale(), (clientY - frame.y) / scale()));
    show(distances.indexOf(Math.min(...distances)));
  };
  // A finger's tip stays after it is lifted, until the next touch elsewhere.
  plot.onpointerleave = ({ pointerType }) => pointerType === "mouse" && hide();
  plot.onpointercancel = plot.onblur = hide;
  plot.onkeydown = (event) => {
    const last = stops().length - 1;
    const steps = { ArrowRight: 1, ArrowLeft: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };
    if (event.key === "Escape") hide();
    if (!(event.key in steps)) return;
    event.preventDefault();
    const start = current < 0 && steps[event.key] < 0 ? last + 1 : current;
    show(Math.max(0, Math.min(start + steps[event.key], last)));
    speak(stops()[current]?.tip.replaceAll("\n", ". ") ?? "");
  };
}

/** Fill an open "as text" disclosure with a row for each tip of the chart beside it. */
function listChart(details) {
  if (!details?.open) return;
  const plot = details.parentElement.querySelector(".plot");
  const tipsIn = (value) =>
    typeof value?.tip === "string" ? [value.tip] : value && typeof value === "object" ? Object.values(value).flatMap(tipsIn) : [];
  const drawn = [...plot.querySelectorAll("[data-tip]")].map((each) => each.dataset.tip);
  const { data, ...layers } = charts.get(plot)?.spec ?? {};
  const rows = [...new Set([...tipsIn(data), ...tipsIn(layers), ...drawn])].map((tip) => {
    const [heading, ...facts] = tip.split("\n");
    return element("tr", {}, element("th", { scope: "row" }, heading), element("td", {}, facts.join(" \u00b7 ")));
  });
  details.querySelector("tbody").replaceChildren(...rows);
}
