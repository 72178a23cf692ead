// The forecast that this page was made from, and the sums that the other scripts do on it or on a scenario.

/** From payloads.py. Frames and other pages have none. */
let settings;
const PARTIES = ["dem", "rep", "other"];

const unitOf = (code) => settings.forecast.units.find((unit) => unit.code === code);
const chanceOf = (contest, party) => contest[`${party}_win_probability`];
const votesText = (votes) => ngettext("{count} electoral vote", "{count} electoral votes", votes);
const candidate = (party, code) => unitOf(code)?.[party] ?? settings.candidates[party];
/** A chamber's seats that are not up. A forecast's own figures leave them out, and every total that is shown adds them. */
const heldBy = (party) => settings.held?.[party] ?? 0;
const meanVotes = (forecast, party) => number(heldBy(party) + forecast[`${party}_electoral_votes`]);
/** How many of the votes at stake a side must win. */
const toWin = (party) => (settings.needed?.[party] ?? settings.majority) - (party === "other" ? 0 : heldBy(party));
const favouriteOf = (contest) => PARTIES.reduce((a, b) => (chanceOf(contest, b) > chanceOf(contest, a) ? b : a));
const contenders = (contest) =>
  PARTIES.filter((party) => party !== "other" || chanceOf(contest, party) >= settings.worthNaming);

/** A unit that one party is sure to carry. */
const carriedBy = (code, party) => ({
  code,
  decided: true,
  ...Object.fromEntries(PARTIES.map((each) => [`${each}_win_probability`, Number(each === party)])),
});

/** The name of a unit's colour, as in palette.py. */
function ratingOf(unit) {
  const party = favouriteOf(unit);
  const step = settings.steps.find(([least]) => rounded(100 * chanceOf(unit, party)) >= least);
  return step ? party + step[1] : "tossup";
}

const oddsText = (unit) =>
  contenders(unit)
    .map((party) => `${candidate(party, unit.code).label} ${percent(chanceOf(unit, party), unit.decided)}`)
    .join(", ");

/** A side's chance in words. It is certain only when the decided units alone settle it. */
function chanceText(forecast, party) {
  const votes = (units) => units.reduce((sum, unit) => sum + unitOf(unit.code).electoral_votes, 0);
  const won = votes(forecast.units.filter((unit) => unit.decided && favouriteOf(unit) === party));
  const open = votes(forecast.units.filter((unit) => !unit.decided));
  return percent(chanceOf(forecast, party), won >= toWin(party) || won + open < toWin(party));
}

onPage(() => {
  settings = JSON.parse(byId("settings")?.textContent ?? "null");
  if (settings?.held) Object.assign(language.messages, language.chamberMessages);
});
