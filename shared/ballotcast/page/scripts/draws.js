// The Run's own simulations, cut down to who carries each area. Fetched only when a reader needs them.

/** The simulations in which every unit goes to the party that `given` names for it. */
async function matchingDraws(given) {
  const file = await load(`${settings.data}draws.js`);
  const bytes = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const [leads, others] = (file.bytes ??= [file.leads, file.others].map(bytes));
  const rowBytes = Math.ceil(file.codes.length / 8);
  /** A function of a simulation's number, which gives the party that carries the area. */
  const winner = (code) => {
    const bit = file.codes.indexOf(code);
    const isSet = (bits, draw) => (bits[draw * rowBytes + (bit >> 3)] >> (bit & 7)) & 1;
    return (draw) => (others.length && isSet(others, draw) ? "other" : isSet(leads, draw) ? "dem" : "rep");
  };
  const total = leads.length / rowBytes;
  let kept = Array.from({ length: total }, (unused, draw) => draw);
  for (const [code, party] of given) {
    const winnerIn = winner(code);
    kept = kept.filter((draw) => winnerIn(draw) === party);
  }
  return { kept, total, winner };
}

/** Those fields of a Forecast that a scenario shows, counted over the simulations in `kept`. */
function summarise({ kept, winner }, given) {
  const votes = Object.fromEntries(PARTIES.map((party) => [party, new Int16Array(kept.length)]));
  const units = settings.forecast.units.map(({ code, electoral_votes }) => {
    const [winnerIn, wins] = [winner(code), { dem: 0, rep: 0, other: 0 }];
    kept.forEach((draw, index) => {
      const party = winnerIn(draw);
      wins[party] += 1;
      votes[party][index] += electoral_votes;
    });
    const chances = PARTIES.map((party) => [`${party}_win_probability`, wins[party] / kept.length]);
    return { code, decided: given.has(code), ...Object.fromEntries(chances) };
  });
  const forecast = { units, no_majority_probability: 1, electoral_vote_histogram: Array(settings.total + 1).fill(0) };
  for (const [party, totals] of Object.entries(votes)) {
    forecast[`${party}_win_probability`] = totals.filter((total) => total >= toWin(party)).length / kept.length;
    forecast[`${party}_electoral_votes`] = totals.reduce((sum, total) => sum + total, 0) / kept.length;
    forecast.no_majority_probability -= chanceOf(forecast, party);
  }
  for (const total of votes.dem) forecast.electoral_vote_histogram[total] += 1 / kept.length;
  return forecast;
}
