// A table with `data-rows` shows so many until asked for all. A heading with `data-sort` sorts it.

/** How the reader left each table that has an id, so that a new version shows it the same way. */
const tableViews = new Map();

function sortTable(table, { column, order }) {
  for (const other of table.querySelectorAll("[aria-sort]")) other.removeAttribute("aria-sort");
  table.tHead.rows[0].cells[column].setAttribute("aria-sort", order);
  const value = (row) => row.cells[column].dataset.value;
  const compare = column === 0 ? (a, b) => a.localeCompare(b, language.tag) : (a, b) => a - b;
  const sign = order === "ascending" ? 1 : -1;
  const [body] = table.tBodies;
  body.append(...[...body.rows].sort((a, b) => sign * compare(value(a), value(b))));
}

function startTable(table) {
  const { rows } = table.tBodies[0];
  const limit = Number(table.dataset.rows);
  const view = tableViews.get(table.id) ?? {};
  if (table.id) tableViews.set(table.id, view);
  const more = element("button", { type: "button", className: "more" });
  const long = rows.length > limit + 2;
  const show = () => {
    if (view.order) sortTable(table, view);
    [...rows].forEach((row, index) => (row.hidden = long && !view.all && index >= limit));
    more.textContent = view.all ? _("Show fewer") : _("Show all {count}", { count: number(rows.length) });
    more.setAttribute("aria-expanded", Boolean(view.all));
  };
  more.onclick = () => {
    view.all = !view.all;
    show();
    if (!view.all) more.scrollIntoView({ block: "nearest" });
  };
  for (const heading of table.querySelectorAll("[data-sort]")) {
    heading.onclick = () => {
      const reversed = { ascending: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")];
      Object.assign(view, { column: heading.cellIndex, order: reversed ?? heading.dataset.sort });
      show();
    };
  }
  if (long) table.after(more);
  show();
}

const startTables = (within) => within.querySelectorAll("table[data-rows]").forEach(startTable);

onPage(() => startTables(document));
