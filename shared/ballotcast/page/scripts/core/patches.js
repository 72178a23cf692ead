// Election night changes every few seconds. Its page is changed only where it differs, so that a reader's focus,
// selection, scrolling and place in a screen reader all stay as they are.

function patch(old, fresh) {
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id || old.dataset?.chart) return old.replaceWith(fresh);
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  const tip = byId("tip");
  if (old.dataset.tip === tip.textContent) tip.textContent = fresh.dataset.tip ?? "";
  // The reader opens a disclosure, and scripts make a chart take the keyboard.
  const kept = ["open", ...(old.matches(".plot") && fresh.querySelector(".stop") ? ["tabindex", "role"] : [])];
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (kept.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const [olds, freshes] = [[...old.childNodes], [...fresh.childNodes]];
  freshes.forEach((each, index) => (olds[index] ? patch(olds[index], each) : old.append(each)));
  for (const spare of olds.slice(freshes.length)) spare.remove();
}

function patchPage(next) {
  const news = () => document.querySelector("[data-announce]")?.textContent ?? "";
  const [focused, said] = [document.activeElement.id, news()];
  for (const old of document.querySelectorAll("[data-live]")) patch(old, next.getElementById(old.id));
  takeHead(next);
  startPage();
  document.querySelectorAll(".as-text").forEach(listChart);
  if (![...document.querySelectorAll("[data-tip]")].some((each) => each.dataset.tip === byId("tip").textContent)) showTip(null);
  if (document.activeElement.id !== focused) byId(focused)?.focus({ preventScroll: true });
  if (news() !== said) speak(news());
}
