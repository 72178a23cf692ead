// What if? The reader's choices, the forecast that follows from them, and single simulated elections.

/** The party to which the reader has given each unit, by its code. */
const choices = new Map();
/** Counts requests, so that a slow answer never replaces a later one. */
let turn = 0;
const SCENARIO_MILLISECONDS = 20000;

/** Choices that have no answer. Any other failure may pass, so it is tried again. */
class Unanswerable extends Error {}

const conditions = (given) => [...given].map(([code, party]) => `${code}=${party}`);

/** The units for `paint`, with `describe` giving the chances and the verdict of each that is not given. */
function mapUnits(describe) {
  return settings.forecast.units.map(({ code, decided }) => {
    const party = choices.get(code);
    if (!party) return { code, settled: decided, ...describe(code) };
    const name = candidate(party, code).short;
    const verdict = _("You gave it to {name}", { name });
    return { ...carriedBy(code, party), verdict, settled: true };
  });
}

/** Show a forecast, or that there is none, on the map and everywhere else. */
function showForecast(forecast, status) {
  const units = mapUnits((code) => {
    const unit = forecast?.units.find((each) => each.code === code);
    return unit ? { ...unit, verdict: oddsText(unit) } : { verdict: _("No forecast") };
  });
  const [dem, rep] = ["dem", "rep"].map((party, index) =>
    forecast === settings.forecast ? ownFigures.tally[index] : forecast ? chanceText(forecast, party) : "?",
  );
  paint(units, { dem, rep, status });
  showOutcome(forecast);
  const odds = `${candidate("dem").label} ${dem}, ${candidate("rep").label} ${rep}`;
  byId("scenario-summary").textContent = !choices.size ? "" : forecast ? _("With your choices: {odds}.", { odds }) : status;
}

/** The API samples from the conditional distribution, so it never runs short as the stored draws do. */
async function servedScenario(given) {
  const query = new URLSearchParams({ run_id: settings.forecast.run_id, model: settings.forecast.model });
  for (const condition of conditions(given).sort()) query.append("given", condition);
  const response = await request(`/v1/scenario?${query}`, {}, SCENARIO_MILLISECONDS).catch(() => null);
  const forecast = await response?.json().catch(() => null);
  if (response?.status === 400) throw new Unanswerable(_("Those choices cannot all come true, or are too far-fetched. Undo one."));
  if (!response?.ok || !forecast) throw new Error(_("The forecast could not be reached. We will keep trying."));
  const count = forecast.effective_simulations;
  return { forecast, count, basis: _("Based on the equivalent of {count} simulations.", { count: number(count) }) };
}

async function staticScenario(given) {
  const draws = await matchingDraws(given);
  const count = draws.kept.length;
  const basis = _("{count} of {total} simulations went this way.", { count: number(count), total: number(draws.total) });
  return { forecast: summarise(draws, given), count, basis };
}

/** Bring the buttons up to date, then show what `work` returns unless it was overtaken. */
async function update(work, changed = choices.size > 0, failures = 0) {
  const mine = ++turn;
  if (!failures) showChoices();
  byId("map").setAttribute("aria-busy", true);
  let failed = false;
  const show = await work().catch((error) => {
    failed = !(error instanceof Unanswerable);
    return () => showForecast(choices.size ? null : settings.forecast, error.message);
  });
  if (mine !== turn) return;
  show();
  const retry = () => mine === turn && settings && update(work, changed, failures + 1);
  if (failed) retryLater(retry, failures + 1);
  if (!failed && document.activeElement === byId("retry")) byId("reset").focus();
  Object.assign(byId("retry"), { hidden: !failed, onclick: retry });
  showBar(changed);
  byId("map").removeAttribute("aria-busy");
}

function refresh() {
  return update(async () => {
    if (!choices.size) return () => showForecast(settings.forecast, ownFigures.status);
    const { forecast, count, basis } = await (settings.served ? servedScenario : staticScenario)(new Map(choices));
    if (count < settings.fewest) throw new Unanswerable(`${_("Too few simulations remain to say. Undo a choice.")}\n${basis}`);
    const [dem, rep] = ["dem", "rep"].map((party) => meanVotes(forecast, party));
    const facts = [_("With your choices: {dem} electoral votes to {rep} on average.", { dem, rep })];
    if (forecast.no_majority_probability >= 0.01)
      facts.push(_("The chance that nobody has a majority is {chance}.", { chance: percent(forecast.no_majority_probability) }));
    return () => showForecast(forecast, `${facts.join(" ")}\n${basis}`);
  });
}

function simulate() {
  return update(async () => {
    const { kept, winner } = await matchingDraws(new Map(choices));
    if (!kept.length) throw new Unanswerable(_("None of the stored simulations went this way. Undo a choice."));
    const draw = kept[Math.floor(Math.random() * kept.length)];
    const votes = { dem: 0, rep: 0, other: 0 };
    for (const unit of settings.forecast.units) votes[winner(unit.code)(draw)] += unit.electoral_votes;
    const units = mapUnits((code) => {
      const party = winner(code)(draw);
      return { ...carriedBy(code, party), verdict: _("Won by {name}", { name: candidate(party, code).short }) };
    });
    const party = PARTIES.find((each) => votes[each] >= toWin(each));
    const name = party && candidate(party).short;
    const split = party !== "other" && party !== winner("US")(draw);
    const won = split ? _("{name} wins, but loses the popular vote", { name }) : _("{name} wins", { name });
    const result = party ? won : _("nobody wins a majority");
    const status = _("Electoral votes in simulation {draw}: {result}", { draw: number(draw + 1), result });
    return () => {
      paint(units, { dem: heldBy("dem") + votes.dem, rep: heldBy("rep") + votes.rep, status });
      if (!choices.size) byId("scenario-summary").textContent = _("The map shows one simulated election.");
    };
  }, true);
}

function choiceChip([code, party]) {
  const choice = `${unitOf(code).name}: ${candidate(party, code).label}`;
  const button = element("button", { type: "button", className: party }, choice);
  button.setAttribute("aria-label", _("Undo {choice}", { choice }));
  button.onclick = () => {
    const place = [...choices.keys()].indexOf(code);
    const shown = choose(code, null);
    const chips = byId("choices").querySelectorAll("button");
    if (chips.length) chips[Math.min(place, chips.length - 1)].focus();
    else shown.then(() => focusInView(byId("choices")));
  };
  return element("li", {}, button);
}

/** Give a unit to a party, or with none, leave it to chance. */
function choose(code, party) {
  if (party) choices.set(code, party);
  else choices.delete(code);
  address.write("given", conditions(choices));
  // The state changes colour at once, though the rest must wait for the answer.
  paintUnit(mapUnits(() => ({ verdict: _("No forecast") })).find((unit) => unit.code === code));
  return refresh();
}

function choicesInAddress() {
  const found = new Map();
  for (const condition of address.read("given")) {
    const [, code, party] = condition.match(/^(.+)=(dem|rep|other)$/i) ?? [];
    if (unitOf(code?.toUpperCase())?.decided === false) found.set(code.toUpperCase(), party.toLowerCase());
  }
  return found;
}

/** Make the page's choices the address's, as when it opens, or after Back or Forward. */
function followAddress() {
  const found = choicesInAddress();
  if (conditions(found).join() === conditions(choices).join()) return;
  choices.clear();
  found.forEach((party, code) => choices.set(code, party));
  refresh();
}

function startScenario() {
  turn += 1;
  choices.clear();
  rememberFigures();
  if (!root.dataset.embed) startMap();
  showForecast(settings.forecast, ownFigures.status);
  if (!settings.takesChoices) return;
  byId("simulate").onclick = simulate;
  byId("reset").onclick = () => {
    choices.clear();
    address.write("given", []);
    refresh().then(() => focusInView(byId("content")));
  };
  followAddress();
}

addEventListener("popstate", () => settings?.takesChoices && followAddress());
onPage(() => settings && startScenario());
