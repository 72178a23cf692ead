// The messages and numbers of the page's language, as words.py has them. bundle.py supplies `language`.

const filled = (wording, values) => wording.replace(/\{(\w+)\}/g, (place, name) => values?.[name] ?? place);
const _ = (message, values) => filled(language.messages[message]?.[0] ?? message, values);
const ngettext = (one, many, count, values) =>
  filled((language.messages[one] ?? [one, many]).at(count === 1 ? 0 : -1), { count: number(count), ...values });

const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const listing = (items) => new Intl.ListFormat(language.tag).format(items);

/** To the nearest, with halves away from zero: the same arithmetic as wording.py's. */
const rounded = (value, digits = 0) =>
  (Math.sign(value) * Math.floor(Math.abs(value) * 10 ** digits + (0.5 + 1e-9))) / 10 ** digits + 0;

function number(value, digits = 0) {
  const { decimal, thousands } = language.locale.number;
  const [units, ...fraction] = rounded(value, digits).toFixed(digits).split(".");
  return [units.replace(/\B(?=(\d{3})+$)/g, thousands).replace("-", "\u2212"), ...fraction].join(decimal);
}

/** A share that runs from 0 to 100. */
const share = (points, digits = 0) => number(points, digits) + language.locale.number.percent;

/** A chance, as a whole percent. Nothing is certain until it is decided. */
function percent(probability, decided = false) {
  if (decided || (probability >= 0.01 && probability <= 0.99)) return share(100 * probability);
  return probability < 0.5 ? `<${share(1)}` : `>${share(99)}`;
}

function lead(margin) {
  const points = number(Math.abs(margin), 1);
  if (!rounded(margin, 1)) return _("Even");
  return margin > 0 ? _("D+{points}", { points }) : _("R+{points}", { points });
}
