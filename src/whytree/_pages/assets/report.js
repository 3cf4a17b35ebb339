"use strict";

const data = JSON.parse(byId("data").textContent);
const view = new TreeView({ onPick: (id) => detail.show(data.details[id]) });
const detail = new DetailPanel(() => {
  detail.hide();
  view.markPicked(null);
  view.moveTo(view.current);
});
const rules = byId("rules").tBodies[0];

// Cells of too few rows come last in either direction, since their figures are mostly luck.
function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "descending" ? 1 : -1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const compare = (a, b) =>
    a.classList.contains("few") - b.classList.contains("few") ||
    sign * ("order" in a.dataset ? a.dataset.order - b.dataset.order : a.textContent.localeCompare(b.textContent));
  rules.append(...[...rules.rows].sort((a, b) => compare(a.cells[heading.cellIndex], b.cells[heading.cellIndex])));
}

function filterRules() {
  const wanted = byId("filter").value.trim().toLowerCase();
  for (const row of rules.rows) row.hidden = ![...row.querySelectorAll(".words")].some((cell) => cell.textContent.toLowerCase().includes(wanted));
  const n = rules.querySelectorAll("tr:not([hidden])").length;
  byId("matching").textContent = wanted ? byId("matching").dataset.words.replace("#", n) : "";
}

function limitPrintedRows() {
  for (const table of document.querySelectorAll(".scroll table")) {
    table.querySelectorAll("tbody tr:not([hidden])").forEach((row, at) => row.classList.toggle("unprinted", at >= data.mostPrinted));
  }
}

function paintSheets() {
  const numbers = new Map(data.sheets.map(({ top }, at) => [top, at + 1]));
  byId("sheets").querySelectorAll("svg").forEach((svg, at) => {
    const { layout } = data.sheets[at];
    const shown = new Set(layout.places.map(([id]) => id));
    const goesOn = (node) => node.children.length > 0 && !shown.has(node.children[0]);
    const badge = (node) => goesOn(node) && (numbers.has(node.node) ? `→ ${numbers.get(node.node)}` : `+${node.ends}`);
    svg.setAttribute("width", 0.8 * paintTree(svg, layout, view.nodes, badge).size[0]);
  });
}

async function copySql() {
  const status = byId("copied");
  try {
    await navigator.clipboard.writeText(byId("sql").textContent);
    status.textContent = status.dataset.done;
  } catch {
    getSelection().selectAllChildren(byId("sql"));
    status.textContent = status.dataset.failed;
  }
}

for (const heading of document.querySelectorAll("#rules th")) onPress(heading.firstChild, () => sortBy(heading));
for (const link of document.querySelectorAll("a[data-node]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    byId("the-tree").scrollIntoView();
    view.pick(data.shownAs[link.dataset.node] ?? Number(link.dataset.node));
  });
}
byId("filter").addEventListener("input", filterRules);
if (byId("sql")) {
  onPress(byId("copy"), copySql);
  onPress(byId("download"), () => download("tree.sql", byId("sql").textContent));
}
addEventListener("beforeprint", limitPrintedRows);

showLegend(byId("legend"), data.legend);
byId("explorer").classList.toggle("whole", !("all" in data.tree.views));
view.show(data.tree);
paintSheets();
limitPrintedRows();
