// The report's tree and its table of rules.
"use strict";

const data = JSON.parse(byId("data").textContent);
const view = new TreeView({ onPick: (id) => openNode(id, picked === null) });
const detail = new DetailPanel(() => {
  openNode(null, false);
  view.moveTo(view.current);
});
let picked = null; // the card of the open node, or the one above it if it has none

// The address names the open node. Opening one is a step of the browser's Back, which closes it.
function openNode(id, isStep) {
  history[isStep ? "pushState" : "replaceState"](null, "", id === null ? "#the-tree" : `#node-${id}`);
  showNode(id);
}

function showNode(id) {
  picked = id === null ? null : (data.details[id].under ?? id);
  view.markPicked(picked);
  if (picked !== null) detail.show(data.details[id]);
  else detail.hide();
}

function readAddress() {
  const id = Number(/^#node-(\d+)$/.exec(location.hash)?.[1]);
  showNode(id in data.details ? id : null);
  if (picked === null) return;
  byId("the-tree").scrollIntoView();
  view.reveal(picked);
}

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
  showFromTop();
}

// A sign can be typed as the tree shows it, as the rules do, or on a Chinese keyboard.
const plainly = (text) => text.normalize("NFKC").toLowerCase().replace(/[≤⩽≦]/g, "<=").replace(/[≥⩾≧]/g, ">=").replace(/\s+/g, "");
const pickers = [...document.querySelectorAll("select[data-column]")];

function filterRules() {
  const [wanted, used] = [plainly(byId("filter").value), pickers.filter((picker) => picker.value)];
  for (const row of rules.rows) {
    const hasText = [...row.querySelectorAll(".words")].some((cell) => plainly(cell.textContent).includes(wanted));
    row.hidden = !hasText || used.some(({ value, dataset }) => `=${row.querySelector(`.${dataset.column}`).firstChild.textContent}` !== value);
  }
  const n = rules.querySelectorAll("tr:not([hidden])").length;
  byId("matching").textContent = wanted || used.length ? byId("matching").dataset.words.replace("#", n) : "";
  showFromTop();
}

function showFromTop() {
  rules.closest(".scroll").scrollTop = 0;
  limitRows();
}

function paintSheets() {
  const numbers = new Map(data.sheets.map(({ top }, at) => [top, at + 1]));
  byId("sheets").querySelectorAll("svg").forEach((svg, at) => {
    const { layout } = data.sheets[at];
    const shown = new Set(layout.places.map(([id]) => id));
    const goesOn = (node) => !node.isLeaf && !shown.has(node.children[0]);
    const badge = (node) => goesOn(node) && (numbers.has(node.node) ? `→ ${numbers.get(node.node)}` : `+${node.leaves}`);
    svg.setAttribute("width", 0.8 * paintTree(svg, layout, view.nodes, badge).size[0]);
  });
}

for (const heading of document.querySelectorAll("#rules th")) onPress(heading.firstChild, () => sortBy(heading));
for (const link of document.querySelectorAll("a[data-node]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    openNode(Number(link.dataset.node), true);
    readAddress();
  });
}
for (const control of [byId("filter"), ...pickers]) control.addEventListener("input", filterRules);
addEventListener("popstate", readAddress);

showLegend(byId("legend"), data.legend);
byId("explorer").classList.toggle("whole", !("all" in data.tree.views));
view.show(data.tree);
paintSheets();
readAddress();
