// Paints the map and the tally above it. Both layouts of the map are kept in step.

/** What the map now says of each unit: its chances if they are known, and a `verdict` in words. */
const painted = new Map();

const placesOf = (code) => byId("states-map").querySelectorAll(`[data-unit="${code}"]`);
const isKnown = (unit) => "dem_win_probability" in unit;
const fillOf = (unit) => (isKnown(unit) ? `var(--${ratingOf(unit)})` : "var(--wash)");
const factsOf = ({ code, verdict }) => [unitOf(code).name, votesText(unitOf(code).electoral_votes), verdict];

function outline(place, className) {
  const copy = document.createElementNS(place.namespaceURI, "path");
  copy.setAttribute("d", place.querySelector("path").getAttribute("d"));
  copy.setAttribute("class", className);
  place.ownerSVGElement.querySelector(".outlines").append(copy);
  return copy;
}

function paintUnit(unit) {
  painted.set(unit.code, unit);
  for (const place of placesOf(unit.code)) {
    place.querySelector("path").setAttribute("fill", fillOf(unit));
    place.dataset.tip = factsOf(unit).join("\n");
    place.setAttribute("aria-label", factsOf(unit).join(". "));
    if (unit.settled) outline(place, "settled");
  }
  for (const label of byId("states-map").querySelectorAll(`[data-label="${unit.code}"]`))
    label.setAttribute("fill", isKnown(unit) ? `var(--on-${ratingOf(unit)})` : "var(--muted)");
}

/** `tally` has the figure for each side, and a line of status. */
function paint(units, tally) {
  for (const old of byId("states-map").querySelectorAll(".settled")) old.remove();
  units.forEach(paintUnit);
  const lean = (unit) => (isKnown(unit) ? unit.dem_win_probability - unit.rep_win_probability : 0);
  const block = (flexGrow, background, facts) => {
    const made = element("i");
    Object.assign(made.style, { flexGrow, background });
    made.dataset.tip = facts.join("\n");
    return made;
  };
  const notUp = (party) => {
    const [name, count] = [candidate(party).label, heldBy(party)];
    return count ? [block(count, `var(--${party})`, [_("{name}: {count} not up", { name, count })])] : [];
  };
  const blocks = [...units]
    .sort((a, b) => lean(b) - lean(a))
    .map((unit) => block(unitOf(unit.code).electoral_votes, fillOf(unit), factsOf(unit)));
  blocks.splice(units.filter((unit) => lean(unit) > 0).length, 0, ...notUp("other"));
  byId("tally-bar").replaceChildren(...notUp("dem"), ...blocks, ...notUp("rep"));
  for (const [name, text] of Object.entries(tally)) byId(`tally-${name}`).textContent = text;
  listChart(byId("text-map"));
}

/** Make each state a button that opens its panel. */
function startMap() {
  for (const place of byId("states-map").querySelectorAll("[data-unit]")) {
    place.id = `${place.closest(".plot").classList.contains("wide") ? "map" : "tile"}-${place.dataset.unit}`;
    for (const [name, value] of Object.entries({ role: "button", tabindex: 0, "aria-haspopup": "dialog" }))
      place.setAttribute(name, value);
    place.onclick = () => openPanel(place);
    place.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      openPanel(place);
    };
    // A state's own stroke would be half hidden by its neighbours, so the ring is drawn over them all.
    let ring;
    place.addEventListener("focus", () => (ring = place.matches(":focus-visible") ? outline(place, "focused") : null));
    place.addEventListener("blur", () => ring?.remove());
  }
}
