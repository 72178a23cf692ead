// Draws the Vega-Lite specifications that the page carries, each as it nears the window.

/** For each element with `data-chart`: its `spec` and, once drawn, its `width` and Vega's result. */
const charts = new Map();

async function drawChart(plot) {
  const chart = charts.get(plot);
  if (!chart || !plot.clientWidth) return;
  const width = plot.classList.contains("scaled") ? chart.spec.width : plot.clientWidth;
  if (width === chart.width) return;
  const attempt = (chart.attempt = {});
  chart.width = width;
  try {
    await load(`assets/vega.js?v=${root.dataset.fingerprint}`);
  } catch (error) {
    chart.width = null;
    plot.replaceChildren(element("p", { className: "empty" }, error.message));
    return retryLater(() => drawChart(plot), 2);
  }
  await document.fonts.ready;
  const config = { ...chart.spec.config, font: getComputedStyle(plot).fontFamily, locale: language.locale };
  const canvas = element("div", { ariaHidden: "true" });
  const drawn = await window.vegaEmbed(
    canvas,
    { ...chart.spec, width, config },
    // `ast` interprets expressions, so that the page needs no eval. Tips are found by pointer.js.
    { mode: "vega-lite", renderer: "svg", ast: true, actions: false, defaultStyle: false, tooltip: () => {} },
  );
  if (attempt !== chart.attempt) return drawn.finalize();
  chart.drawn?.finalize();
  Object.assign(chart, { drawn, stops: null });
  plot.replaceChildren(canvas);
}

/** Draw a chart again from another specification. */
function redrawChart(plot, spec) {
  const chart = charts.get(plot);
  const wasDrawn = chart.width;
  Object.assign(chart, { spec, width: null });
  if (wasDrawn) drawChart(plot);
  listChart(plot.parentElement.querySelector(".as-text"));
}

const resizes = new ResizeObserver((entries) => entries.forEach(({ target }) => drawChart(target)));
const approaches = new IntersectionObserver(
  (entries) => entries.forEach(({ target, isIntersecting }) => isIntersecting && resizes.observe(target)),
  { rootMargin: "900px" },
);

function startCharts(within) {
  for (const [plot, chart] of charts) {
    if (plot.isConnected) continue;
    chart.drawn?.finalize();
    resizes.unobserve(plot);
    approaches.unobserve(plot);
    charts.delete(plot);
  }
  for (const plot of within.querySelectorAll("[data-chart]")) {
    if (charts.has(plot)) continue;
    const spec = JSON.parse(plot.textContent);
    // Holding its place keeps the page from jumping when it is drawn.
    if (plot.classList.contains("scaled")) plot.style.aspectRatio = spec.width / spec.height;
    else plot.style.height = `${spec.height}px`;
    charts.set(plot, { spec });
    approaches.observe(plot);
    startPointing(plot, charts.get(plot));
  }
  for (const details of within.querySelectorAll(".as-text")) details.ontoggle = () => listChart(details);
}

onPage(() => startCharts(document));
