// What the other scripts share. Text only ever enters the page as text nodes.

const root = document.documentElement;
const byId = (id) => document.getElementById(id);
const PATIENCE_MILLISECONDS = 8000;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const starters = [];

/** Run `start` when the page opens, and again each time that a new version replaces its content. */
const onPage = (start) => starters.push(start);
const startPage = () => starters.forEach((start) => start());

/** Like `fetch`, but it gives up on an answer that never comes or never ends. */
function request(url, options = {}, milliseconds = PATIENCE_MILLISECONDS) {
  const giveUp = new AbortController();
  setTimeout(() => giveUp.abort(), milliseconds);
  return fetch(url, { signal: giveUp.signal, ...options });
}

/** Call `again` once: after a wait that grows with the `failures` so far, or as soon as the reader is back on line. */
function retryLater(again, failures = 1) {
  const go = () => {
    clearTimeout(timer);
    removeEventListener("online", go);
    again();
  };
  const timer = setTimeout(go, Math.min(1000 * 2 ** failures, 20000) * (1 + Math.random() / 3));
  addEventListener("online", go);
}

const loads = new Map();

/** Run one of the page's own scripts, once, and give the data that it carries. A failure can be retried. */
function load(path) {
  if (!loads.has(path)) {
    const promise = new Promise((resolve, reject) => {
      const script = element("script", { src: root.dataset.base + path });
      const fail = () => {
        loads.delete(path);
        reject(new Error(_("Part of the page did not load. Check your connection, or reload the page.")));
      };
      const timer = setTimeout(fail, 6 * PATIENCE_MILLISECONDS);
      script.onload = script.onerror = ({ type }) => {
        clearTimeout(timer);
        if (type === "load") resolve(script.payload);
        else fail();
      };
      document.head.append(script);
    });
    loads.set(path, promise);
  }
  return loads.get(path);
}

/** The reader's choices live in the page's address, so that a link to it shows the same. */
const address = {
  read: (name) => new URLSearchParams(location.search).getAll(name),
  write(name, values) {
    const query = new URLSearchParams(location.search);
    query.delete(name);
    for (const value of values) query.append(name, value);
    const url = new URL(location.href);
    url.search = query.toString().replaceAll("%3D", "=");
    // The front page moves on to the next election. A link must not, so it names the cycle's own address.
    if (url.pathname === "/" && root.dataset.base.startsWith("/")) url.pathname = root.dataset.base;
    url.hash = "";
    history.replaceState(null, "", url);
  },
};

/** Have a screen reader say something, without showing it. */
const speak = (text) => (byId("spoken").textContent = text);

// A site that has only one scheme can ask its frames for the same.
if (["light", "dark"].includes(address.read("scheme")[0])) root.dataset.scheme = address.read("scheme")[0];
