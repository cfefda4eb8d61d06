// The table. It draws one page of rows at a time, so its size does not matter.

const PAGE_ROWS = 50;
const FILTERS = { status: "Status", kind: "Kind", source: "Source", grade: "Eval", wrong: "Wrong field", change: "Change" };
const HEADINGS = { id: "Item", status: "Status", grade: "Eval", kind: "Kind", values: "Result", bytes: "Size", seconds: "Time", cost: "Cost" };
const NUMERIC = new Set(["bytes", "seconds", "cost"]);

const view = { sorted: items, matching: items, page: 0, column: "id", descending: false, selects: {} };
const shownColumns = Object.keys(HEADINGS).filter((column) => column !== "grade" || overview.evaluation);

function searchText(item) {
  return (item.searchText ??= [item.id, item.name, item.values, item.problem].join("\n").normalize().toLowerCase());
}

function applyFilters() {
  const words = byId("search").value.normalize().toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = Object.entries(view.selects).map(([column, select]) => [column, select.value]).filter(([, value]) => value);
  const has = (item, column, value) => (column === "wrong" ? item.wrong.some((path) => fieldOf(path) === value) : item[column] === value);
  view.matching = view.sorted.filter(
    (item) => chosen.every(([column, value]) => has(item, column, value)) && words.every((word) => searchText(item).includes(word)),
  );
  showPage(0);
}

function showOnly(values) {
  byId("search").value = "";
  for (const [column, select] of Object.entries(view.selects)) select.value = values[column] ?? "";
  applyFilters();
  byId("items").scrollIntoView({ block: "start" });
}

function sortBy(column) {
  view.descending = view.column === column ? !view.descending : NUMERIC.has(column);
  view.column = column;
  const sign = view.descending ? -1 : 1;
  const valued = items.filter((item) => item[column] !== null);
  valued.sort((a, b) => (a[column] < b[column] ? -sign : a[column] > b[column] ? sign : 0));
  view.sorted = valued.concat(items.filter((item) => item[column] === null));
  showHeadings();
  applyFilters();
}

function showHeadings() {
  const cells = shownColumns.map((column) => {
    const cell = el(`th.${column}${NUMERIC.has(column) ? ".number" : ""}`, button(".sort", () => sortBy(column), HEADINGS[column]));
    if (column === view.column) cell.setAttribute("aria-sort", view.descending ? "descending" : "ascending");
    return cell;
  });
  fill(byId("table").tHead, el("tr", cells));
}

function itemRow(item) {
  const cells = {
    id: el("td", button(".link", null, el("bdi", item.id)), item.name !== null && el("bdi.quiet", ` ${item.name}`)),
    status: el("td", badge(item.status)),
    grade: el("td", item.grade && badge(item.grade)),
    kind: el("td.quiet", item.kind),
    values: el(item.problem ? `td.says-${toneOf(item.status)}` : "td.quiet", item.problem ?? item.values),
    bytes: el("td.number", item.bytes !== null && fileSize(item.bytes)),
    seconds: el("td.number", item.seconds !== null && duration(item.seconds)),
    cost: el("td.number", item.source === "memory" ? el("span.quiet", "memory") : dollars(item.cost)),
  };
  return Object.assign(el("tr", shownColumns.map((column) => cells[column])), { onclick: () => openItem(item) });
}

function showPage(page) {
  const start = page * PAGE_ROWS;
  const rows = view.matching.slice(start, start + PAGE_ROWS);
  view.page = page;
  fill(byId("table").tBodies[0], rows.map(itemRow));
  fill(byId("showing"), rows.length ? `${count(start + 1)}–${count(start + rows.length)} of ${count(view.matching.length)}` : "No item matches");
  byId("earlier").disabled = page === 0;
  byId("later").disabled = start + PAGE_ROWS >= view.matching.length;
}

function filterValues(column) {
  if (column !== "wrong") return tally(column).map(([value]) => value);
  return Object.entries(overview.evaluation?.fields ?? {}).filter(([, score]) => score.right < score.total).map(([name]) => name);
}

function showTable() {
  for (const [column, label] of Object.entries(FILTERS)) {
    const options = filterValues(column).map((value) => Object.assign(el("option", value), { value }));
    if (!options.length) continue;
    const select = el("select", Object.assign(el("option", label), { value: "" }), options);
    view.selects[column] = Object.assign(select, { name: column, ariaLabel: label, onchange: applyFilters });
  }
  fill(byId("filters"), Object.values(view.selects));
  byId("search").oninput = applyFilters;
  byId("earlier").onclick = () => showPage(view.page - 1);
  byId("later").onclick = () => showPage(view.page + 1);
  showHeadings();
  applyFilters();
}
