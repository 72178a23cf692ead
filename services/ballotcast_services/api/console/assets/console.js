// The console works without this script. With it, screens follow changes, slow parts come by themselves,
// and a form stays on the screen when the server cannot be reached.
"use strict";

const FOLLOW_MILLISECONDS = 2500;
const byId = (id) => document.getElementById(id);
const every = (selector, within = document) => [...within.querySelectorAll(selector)];
const parsed = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

function ask(address, purpose, body, seconds = 180) {
  const options = { headers: { "X-Console": purpose }, signal: AbortSignal.timeout(seconds * 1000) };
  return fetch(address, body ? { ...options, method: "POST", body } : options);
}

/** Each live element as the server last wrote it, by id. */
let written = new Map();

let writtenQueue = "";

/** Count the alarms in the tab's title, and keep whatever gets the focus from scrolling under the queue. */
function markAlarms() {
  const alarms = every("#queue .alarms li").length;
  document.title = (alarms ? `(${alarms}) ALARM ` : "") + document.title.replace(/^\(\d+\) ALARM /, "");
  document.documentElement.style.scrollPaddingTop = `${byId("queue")?.offsetHeight ?? 0}px`;
}

function start() {
  writtenQueue = byId("queue")?.outerHTML;
  markAlarms();
  written = new Map(every("[data-live]").map((each) => [each.id, each.outerHTML]));
  fillSlowParts(document);
}

function fillSlowParts(within) {
  for (const asker of every("[data-later]:not([aria-busy]) [data-ask]", within)) {
    const part = asker.closest("[data-later]");
    part.setAttribute("aria-busy", "true");
    ask(asker.href ?? location.href, "follow", asker.form && new FormData(asker.form, asker))
      .then(parsed)
      .then((next) => next.getElementById(part.id) && part.replaceWith(next.getElementById(part.id)))
      .catch(() => {}) // its link or button comes back, to try again
      .finally(() => part.removeAttribute("aria-busy"));
  }
}

// Sending forms

function fail(form, text) {
  const message = Object.assign(document.createElement("p"), { className: "failure", tabIndex: -1, textContent: text });
  message.setAttribute("role", "alert");
  every("main > .failure").forEach((each) => each.remove());
  form.before(message);
  message.focus();
}

/** The stages of a file that this tab has been through, so that the browser's Back finds each as it was left. */
const stages = new Map();
const stageOf = (page) => page.querySelector("main")?.dataset.stage;
let stage = history.state;

function leaveStage(next) {
  stages.set(stage, { body: document.body, title: document.title });
  stage = next;
}

addEventListener("popstate", ({ state }) => {
  const earlier = state !== stage && stages.get(state);
  if (!earlier) return;
  leaveStage(state);
  showScreen(earlier);
});

function showScreen(next, step) {
  document.title = next.title;
  document.body.replaceWith(next.body);
  start();
  const added = step === "more" && every("fieldset").at(-1)?.querySelector("select");
  const previewed = step === "preview" && byId("preview-status");
  const target = document.querySelector("[aria-invalid]") ?? document.querySelector(".failure") ?? (added || previewed);
  if (!target) scrollTo(0, 0);
  (target || document.querySelector("h1")).focus();
}

async function send(form, button) {
  const response = await ask(location.href, "submit", new FormData(form, button));
  if (response.status === 204) {
    const address = new URL(response.headers.get("Location"), location.href);
    // The form stays busy, so that it cannot be sent again while the next screen loads.
    return location.hash && address.pathname === location.pathname ? location.reload() : location.assign(address);
  }
  const next = await parsed(response);
  if (!next.body.classList.contains("desk")) throw new Error("The answer is a proxy's, and not the console's.");
  form.removeAttribute("aria-busy");
  const problem = next.querySelector("[data-problem] .failure");
  if (problem) return fail(form, problem.textContent);
  if (stageOf(next) && stageOf(document) && stageOf(next) !== stageOf(document)) {
    leaveStage(Date.now());
    history.pushState(stage, "");
  }
  showScreen(next, button?.value);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.hasAttribute("aria-busy")) return;
  form.setAttribute("aria-busy", "true");
  try {
    await send(form, event.submitter);
  } catch {
    form.removeAttribute("aria-busy");
    fail(form, "The desk did not answer. What you typed is kept, and it is safe to send it again.");
  }
});

// The second click of a double click could land on the button that confirms what the first one asked for.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.preventDefault());

// A state has one winner, so a tick takes the place of the one before it.
document.addEventListener("change", ({ target }) => {
  if (target.name !== "call" || !target.checked) return;
  for (const each of every("input[name=call]", target.closest("li"))) each.checked = each === target;
});

// A mapping's preview follows its menus.

const PAUSE_MILLISECONDS = 500;
let edits = 0;

/** Bring the parts of the form up to date, all but the one that the editor is working in. */
async function preview(form, edit) {
  const body = new FormData(form);
  body.set("step", "preview");
  const next = await parsed(await ask(location.href, "follow", body));
  if (edit !== edits || !form.isConnected) return;
  if (!next.getElementById("preview")) throw new Error("The answer is not this screen.");
  for (const fresh of every("[data-follows]", next)) {
    const old = byId(fresh.id);
    if (!old || (old.contains(document.activeElement) && document.activeElement.matches("input, select"))) continue;
    for (const each of every("details[id][open]", old)) fresh.querySelector(`#${each.id}`)?.setAttribute("open", "");
    if (old.innerHTML !== fresh.innerHTML) replaceKeepingFocus(old, fresh);
  }
  byId("preview-status").textContent = next.getElementById("preview-status").textContent;
  byId("preview").removeAttribute("aria-busy");
  every("main > .failure").forEach((each) => each.remove());
}

document.addEventListener("input", ({ target: { form } }) => {
  if (!form?.hasAttribute("data-previewed")) return;
  const edit = ++edits;
  byId("preview").setAttribute("aria-busy", "true");
  const failed = () => {
    if (edit === edits && form.isConnected) byId("preview-status").textContent = "The preview is out of date. Choose Update the preview.";
  };
  setTimeout(() => edit === edits && form.isConnected && preview(form, edit).catch(failed), PAUSE_MILLISECONDS);
});

addEventListener("pageshow", () => every("form[aria-busy]").forEach((form) => form.removeAttribute("aria-busy")));

for (const type of ["dragover", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault(); // the browser would leave the form, to open the file
    if (type === "drop" && byId("upload")) byId("upload").files = event.dataTransfer.files;
  });
}

// Following changes

/** Put a new version of a live element in place, with its ticks, its open details and the focus as they were. */
function adopt(old, fresh) {
  for (const each of every("input[id]:checked, details[id][open]", old)) {
    fresh.querySelector(`#${CSS.escape(each.id)}`)?.setAttribute(each.open ? "open" : "checked", "");
  }
  replaceKeepingFocus(old, fresh);
  fillSlowParts(fresh);
}

function replaceKeepingFocus(old, fresh) {
  const focused = old.contains(document.activeElement) && document.activeElement;
  old.replaceWith(fresh);
  if (!focused) return;
  const same = (each) => each.id === focused.id && each.href === focused.href && each.tagName === focused.tagName;
  every("a, input, summary, [tabindex]", fresh).find(same)?.focus({ preventScroll: true });
}

async function follow() {
  const next = await parsed(await ask(location.href, "follow", null, 20));
  if (next.getElementById("signin-key")) return location.reload(); // the session has ended
  const parts = every("[data-live]", next);
  if (!parts.length) throw new Error("The answer is not this screen.");
  if (parts.map((each) => each.id).join() !== [...written.keys()].join()) return location.reload();
  for (const fresh of parts) {
    if (written.get(fresh.id) === fresh.outerHTML) continue;
    written.set(fresh.id, fresh.outerHTML);
    adopt(byId(fresh.id), fresh);
  }
}

async function keepFollowing() {
  if (written.size && !document.hidden) {
    const warning = await follow().catch(() => "This may be out of date. The desk is not answering, and we will keep trying.");
    if (byId("freshness").textContent !== (warning ?? "")) byId("freshness").textContent = warning ?? "";
  }
  setTimeout(keepFollowing, FOLLOW_MILLISECONDS);
}

/** The night's queue is asked for by itself, so that it is current above a form too, and in a tab that is hidden. */
async function followQueue() {
  const fresh = (await parsed(await ask(byId("queue").dataset.from, "follow", null, 20))).getElementById("queue");
  if (!fresh || fresh.hasAttribute("data-unknown")) throw new Error("The night could not be asked for.");
  if (fresh.outerHTML === writtenQueue && !byId("queue").hasAttribute("data-unknown")) return;
  writtenQueue = fresh.outerHTML;
  adopt(byId("queue"), fresh);
  markAlarms();
}

async function keepFollowingQueue() {
  if (byId("queue")) await followQueue().catch(() => byId("queue")?.setAttribute("data-unknown", ""));
  setTimeout(keepFollowingQueue, FOLLOW_MILLISECONDS * (byId("queue")?.childElementCount ? 1 : 6));
}

start();
setTimeout(keepFollowing, FOLLOW_MILLISECONDS);
setTimeout(keepFollowingQueue, FOLLOW_MILLISECONDS);
