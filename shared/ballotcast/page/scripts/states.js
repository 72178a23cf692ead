// The closer look at one state. Its HTML comes from the page's templates, which escape every value.

async function showState(code) {
  const [choice, detail] = [byId("state-choice"), byId("state-detail")];
  const isWanted = () => detail.isConnected && choice.value === code;
  choice.value = code;
  byId("state-link").href = `${root.dataset.base}states/${code}.html`;
  try {
    const html = await load(`${settings.data}${code}.js`);
    if (!isWanted()) return;
    detail.innerHTML = html;
  } catch (error) {
    if (!isWanted()) return;
    detail.replaceChildren(element("p", { className: "empty" }, error.message));
    retryLater(() => isWanted() && showState(code), 2);
  }
  for (const link of detail.querySelectorAll("[data-own]")) link.href = root.dataset.base + link.getAttribute("href");
  startCharts(detail);
  startTables(detail);
  showStateChosen();
  detail.style.removeProperty("min-height");
}

function chooseState(code) {
  address.write("state", [code]);
  showState(code);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-state]");
  if (!link || !settings || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  chooseState(link.dataset.state);
  byId("state").scrollIntoView();
  byId("state-choice").focus({ preventScroll: true });
});

/** A shared link opens at what its sender chose last. A reload keeps the reader's own place. */
function openAtChoice() {
  const sections = { state: byId("state-choice").value === address.read("state")[0]?.toUpperCase() && "state", given: choices.size && "map" };
  const section = [...new URLSearchParams(location.search).keys()].map((name) => sections[name]).findLast(Boolean);
  if (!section || location.hash || performance.getEntriesByType("navigation")[0]?.type !== "navigate") return;
  const go = () => byId(section)?.scrollIntoView();
  go();
  // The fonts, and a scenario's answer, move everything. Until the reader takes over, the section is kept in place.
  const moves = new ResizeObserver(go);
  moves.observe(document.body);
  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => moves.disconnect(), { once: true });
  setTimeout(() => moves.disconnect(), 3000);
}

/** The state that the address names, or else the page's own. */
function stateInAddress() {
  const [options, asked] = [[...byId("state-choice").options], address.read("state")[0]?.toUpperCase()];
  return (options.find((each) => each.value === asked) ?? options.find((each) => each.defaultSelected) ?? options[0]).value;
}

addEventListener("popstate", () => settings && stateInAddress() !== byId("state-choice").value && showState(stateInAddress()));

let opened = false;

onPage(() => {
  if (!settings || root.dataset.embed) return;
  const choice = byId("state-choice");
  choice.onchange = () => chooseState(choice.value);
  showState(stateInAddress());
  if (!opened) openAtChoice();
  opened = true;
});
