// Keeps an open page current: it fetches its own address every few seconds, and warns the reader if it cannot.

const FOLLOW_MILLISECONDS = 3000;
/** A cache that lags can give an older night, or the page from before it. So many such answers in a row are no lag. */
const LAGGING_ANSWERS = { night: 10, forecast: 2 };
let lagging = 0;

function warn(label, text) {
  const banner = byId("freshness");
  if (banner.textContent === (label ? `${label} ${text}` : "")) return;
  banner.replaceChildren(...(label ? [element("b", {}, label), ` ${text}`] : []));
}

function takeHead(next) {
  for (const name of ["base", "version", "sequence", "pulse"]) root.dataset[name] = next.documentElement.dataset[name] ?? "";
  document.title = next.title;
}

/** Put a new version's content in place of this one's, and keep the reader where he or she was. */
function adopt(next) {
  const fresh = next.documentElement.dataset;
  if (fresh.fingerprint !== root.dataset.fingerprint) return location.reload();
  if (root.dataset.sequence && fresh.sequence) return patchPage(next);
  const [focused, top] = [document.activeElement.id, scrollY];
  const held = [...document.querySelectorAll("[data-hold]")].map((each) => [each.id, each.offsetHeight]);
  const disclosed = [...document.querySelectorAll("details[id]")].map((each) => [each.id, each.open]);
  for (const old of document.querySelectorAll("[data-live]")) old.replaceWith(next.getElementById(old.id) ?? "");
  takeHead(next);
  for (const [id, height] of held) byId(id)?.style.setProperty("min-height", `${height}px`);
  for (const [id, open] of disclosed) byId(id)?.toggleAttribute("open", open);
  showTip(null);
  startPage();
  byId(focused)?.focus({ preventScroll: true });
  scrollTo(scrollX, top);
  speak(_("The page has been updated."));
}

async function checkVersion() {
  const response = await request(location.pathname, { cache: "no-cache" });
  const html = await response.text();
  const [, version] = html.match(/<html [^>]*data-version="(\w+)"/) ?? [];
  // A notice of withdrawal comes with a 404, and is followed. A server's trouble says nothing about the forecast.
  if (!version || !(response.ok || response.status === 404) || !/<\/html>/.test(html)) throw new Error();
  if (version === root.dataset.version) return void (lagging = 0);
  const next = new DOMParser().parseFromString(html, "text/html");
  const [shown, given] = [root, next.documentElement].map((each) => each.dataset.sequence);
  if (shown && given && Number(given) < Number(shown)) {
    if (++lagging >= LAGGING_ANSWERS.night) throw new Error();
  } else if (!shown || given || !response.ok || ++lagging >= LAGGING_ANSWERS.forecast) {
    lagging = 0;
    adopt(next);
  }
}

let lastPulse = {};

/** Give the time at which a static folder was last current, if that is too long ago. A reader's clock can be wrong. */
async function stoppedPulse() {
  if (!root.dataset.pulse) return null;
  if (lagging) return lastPulse.stopped; // the pulse may be that of another page than this
  const response = await request(root.dataset.base + root.dataset.pulse, { cache: "no-cache" });
  const pulse = await response.json();
  const time = Date.parse(pulse.time);
  if (!response.ok || !time) throw new Error();
  if (time !== lastPulse.time) lastPulse = { time, seen: performance.now() };
  const age = Math.max(Date.parse(response.headers.get("date")) - time || 0, performance.now() - lastPulse.seen);
  return (lastPulse.stopped = pulse.stale_seconds && age > 1000 * pulse.stale_seconds ? time : null);
}

function follow() {
  let timer, asking;
  const ask = async () => {
    clearTimeout(timer);
    if (asking || document.hidden) return;
    asking = true;
    try {
      await checkVersion();
      const stopped = await stoppedPulse();
      const style = { year: "numeric", month: "long", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" };
      const time = stopped && new Date(stopped).toLocaleString(language.tag, { ...style, timeZone: "America/New_York" });
      const since = root.dataset.sequence
        ? _("These results were last known to be current on {time}.", { time })
        : _("This page was last known to be current on {time}.", { time });
      warn(stopped && _("This may be out of date."), since);
    } catch {
      warn(_("This may be out of date."), _("We cannot check for updates just now, and will keep trying."));
    }
    asking = false;
    // Spreading the wait keeps readers who arrived together from asking together.
    timer = setTimeout(ask, FOLLOW_MILLISECONDS * (1 + Math.random() / 3));
  };
  document.addEventListener("visibilitychange", ask);
  addEventListener("online", ask);
  timer = setTimeout(ask, 1000);
}

if (root.dataset.version && location.protocol.startsWith("http")) follow();
else if (root.dataset.version) onPage(() => warn(_("This is a saved copy."), _("It does not update itself.")));
