"use strict";

const data = JSON.parse(document.getElementById("tree-data").textContent);
const view = new TreeView(document.getElementById("tree"), {
  onPick: showDetails,
  foldLabel: document.getElementById("tree").dataset.foldLabel,
});

function showDetails(node) {
  const details = data.details[node.node];
  view.mark(node.node);
  document.getElementById("node-id").textContent = node.node;
  document.getElementById("node-rule").textContent = node.rule;
  document.getElementById("node-outcome").textContent = details?.outcome ?? "";
  document.getElementById("node-too-deep").hidden = Boolean(details) || node.is_leaf;
  document.getElementById("node-splits").replaceChildren(details?.table.length ? candidatesTable(details.table) : "");
  const chart = details?.distribution;
  document.getElementById("node-chart").replaceChildren(
    ...(chart ? [element("h3", {}, node.title), histogram(chart), element("div", { className: "muted" }, chart.note)] : []),
  );
}

function histogram({ bars, names, ticks, cut }) {
  const [left, width, height] = [48, 370, 140];
  const totals = bars.map((stack) => stack.reduce((sum, [count]) => sum + count, 0));
  const [most, step] = [Math.max(...totals), width / bars.length];
  const chart = shape("svg", { viewBox: `0 -10 440 ${names ? 235 : 172}`, "font-size": 11, fill: "#66717e" });
  const label = (text, attributes) => chart.append(shape("text", attributes, text));
  label(most.toLocaleString("en"), { x: left - 6, y: 8, "text-anchor": "end" });
  label("0", { x: left - 6, y: height, "text-anchor": "end" });
  bars.forEach((stack, index) => {
    let y = height;
    for (const [count, fill] of stack) {
      const size = (count / most) * height;
      y -= size;
      chart.append(shape("rect", { x: left + index * step + 1, y, width: step - 2, height: size, fill }, shape("title", {}, count)));
    }
    if (names) {
      const name = names[index].length > 16 ? `${names[index].slice(0, 15)}…` : names[index];
      label(name, { transform: `translate(${left + (index + 0.5) * step} ${height + 12}) rotate(-45)`, "text-anchor": "end" });
    }
  });
  for (const [place, text] of ticks) label(text, { x: left + place * width, y: height + 16, "text-anchor": "middle" });
  chart.append(shape("path", { d: `M${left} ${height} h${width}`, stroke: "#c3cad3" }));
  if (cut !== null) {
    chart.append(shape("path", { class: "cut", d: `M${left + cut * width} -8 v${height + 12}`, stroke: "#1f2933", "stroke-width": 2, "stroke-dasharray": "5 3" }));
  }
  return chart;
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.ariaSort === "descending" ? 1 : -1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const number = (row) => (text(row) === "-" ? -Infinity : parseFloat(text(row).replace(/[,<>]/g, "")));
  const rows = [...body.rows];
  const isNumeric = rows.every((row) => !Number.isNaN(number(row)));
  body.append(...rows.sort((a, b) => sign * (isNumeric ? number(a) - number(b) || 0 : text(a).localeCompare(text(b)))));
}

for (const heading of document.querySelectorAll("#rules th")) {
  heading.tabIndex = 0;
  heading.onclick = () => sortBy(heading);
  heading.onkeydown = (event) => event.key === "Enter" && sortBy(heading);
}
document.getElementById("zoom-in").onclick = () => view.setZoom(Math.min(view.scale * 1.3, 2.5));
document.getElementById("zoom-out").onclick = () => view.setZoom(view.scale / 1.3);
document.getElementById("zoom-fit").onclick = () => view.setZoom(null);
document.getElementById("unfold").onclick = () => view.show(data.cards);
addEventListener("resize", () => view.setZoom(view.zoom));
addEventListener("beforeprint", () => view.setZoom(Math.min(1, 680 / view.size.width, 900 / view.size.height)));
addEventListener("afterprint", () => view.setZoom(null));

view.show(data.cards, data.openDepth);
showDetails(view.root);
