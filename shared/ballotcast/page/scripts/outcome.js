// Shows a reader's scenario all over the page. What cannot follow it is hidden or labelled, by the class `chosen`.

/** The page's own figures, to put back when the choices are undone. */
let ownFigures;

const everyFigure = () => document.querySelectorAll("[data-chance], [data-votes]");
const histogramPlot = () => document.querySelector('[data-chart="electoral-votes"]');

function rememberFigures() {
  ownFigures = {
    texts: [...everyFigure()].map((figure) => figure.textContent),
    dots: [...byId("dots").children].map((dot) => dot.className),
    histogram: charts.get(histogramPlot()).spec,
    tally: ["dem", "rep"].map((party) => byId(`tally-${party}`).textContent),
    status: byId("tally-status").textContent,
  };
}

function dotsOf(forecast) {
  const dots = (party) => Array(rounded(100 * chanceOf(forecast, party))).fill(party);
  const [left, right] = [[...dots("dem"), ...dots("other")], dots("rep")];
  return [...left, ...Array(Math.max(100 - left.length - right.length, 0)).fill("none"), ...right];
}

function histogramOf(forecast) {
  const spec = structuredClone(ownFigures.histogram);
  // With no answer there are no bars, and so nothing from which to size the scale.
  if (!forecast) spec.layer[0].encoding.y.scale.domain = [0, 0.1];
  for (const row of spec.layer.flatMap((layer) => layer.data.values)) {
    if (row.party) row.text = `${candidate(row.party).label} ${forecast ? chanceText(forecast, row.party) : "?"}`;
    if (!row.heading) continue;
    const chances = forecast?.electoral_vote_histogram.slice(...[row.start, row.end].map((end) => Math.max(end + 0.5 - heldBy("dem"), 0))) ?? [];
    row.chance = chances.reduce((sum, chance) => sum + chance, 0);
    row.tip = row.chance ? `${row.heading}\n${_("{share} of simulations", { share: percent(row.chance) })}` : null;
  }
  return spec;
}

function headlineOf(forecast) {
  if (!forecast) return _("We cannot say what would follow from your choices");
  const party = favouriteOf(forecast);
  if (forecast.no_majority_probability > chanceOf(forecast, party))
    return _("With your choices, the likeliest outcome is that nobody wins a majority");
  return _("With your choices, {name}\u2019s chance is {chance}", { name: candidate(party).name, chance: chanceText(forecast, party) });
}

function showUnitRows(forecast) {
  const initials = { dem: _("D"), rep: _("R"), other: _("O") };
  for (const row of byId("state-table").tBodies[0].rows) {
    const unit = forecast?.units.find(({ code }) => code === row.dataset.row);
    const [cell, party] = [row.querySelector(".if-chosen"), unit && favouriteOf(unit)];
    const text = unit ? `${initials[party]} ${percent(chanceOf(unit, party), unit.decided)}` : "?";
    cell.dataset.value = unit ? unit.dem_win_probability - unit.rep_win_probability : 0;
    cell.replaceChildren(element("span", { className: `pill rating-${unit ? ratingOf(unit) : "tossup"}` }, text));
  }
}

/** Say above the closer look at a state what the choices do to it. */
function showStateChosen() {
  const [note, unit] = [byId("state-chosen"), painted.get(byId("state-choice").value)];
  if (!note) return;
  note.hidden = !choices.size;
  const rest = _("The figures below are without your choices.");
  const first = unit?.settled ? `${unit.verdict}.` : unit && _("With your choices: {odds}.", { odds: unit.verdict });
  note.textContent = first ? `${first} ${rest}` : rest;
}

/** Show the forecast that follows from the reader's choices. It is null if there is no answer. */
function showOutcome(forecast) {
  const chosen = choices.size > 0;
  const anchor = byId("map").getBoundingClientRect();
  byId("content").classList.toggle("chosen", chosen);
  everyFigure().forEach((figure, index) => {
    const { chance, votes } = figure.dataset;
    if (!chosen || !forecast) figure.textContent = chosen ? "?" : ownFigures.texts[index];
    else figure.textContent = chance ? chanceText(forecast, chance) : meanVotes(forecast, votes);
  });
  const dots = chosen ? forecast && dotsOf(forecast) : ownFigures.dots;
  [...byId("dots").children].forEach((dot, index) => (dot.className = dots?.[index] ?? "none"));
  redrawChart(histogramPlot(), chosen ? histogramOf(forecast) : ownFigures.histogram);
  showStateChosen();
  byId("chosen-places").textContent = choicesText();
  if (chosen) {
    showUnitRows(forecast);
    byId("chosen-headline").textContent = headlineOf(forecast);
  }
  // The headline above has changed height, and a reader who is at the map must not see the map jump.
  if (root.dataset.embed) return;
  if (anchor.top < innerHeight / 2 && anchor.bottom > 0) scrollBy(0, byId("map").getBoundingClientRect().top - anchor.top);
}
