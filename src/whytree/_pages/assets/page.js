// What every page uses. Users' text only ever enters a page as text nodes.
"use strict";

const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// One of the shapes of `_pictures/shapes.py`, whose defaults are left out of the data.
function painted({ type, at: [x, y], size, fill = "none", stroke, weight = 1.2, opacity, is_dashed, ...rest }) {
  const line = { stroke, "stroke-width": stroke && weight, "stroke-dasharray": is_dashed && "4 3" };
  const look = { fill, opacity, ...line };
  if (type === "Rect") return shape("rect", { x, y, width: size[0], height: size[1], rx: rest.radius, ...look });
  if (type === "Curve") return shape("path", { d: `M0 0 C${rest.steps.join(" ")}`, transform: `translate(${x} ${y})`, ...look });
  const font = { "font-size": size, "font-weight": rest.is_bold && "bold", "text-anchor": rest.anchor ?? "middle" };
  return shape("text", { x, y, ...font, ...look }, rest.text);
}

function placed({ shapes }, [x, y], attributes = {}) {
  return shape("g", { transform: `translate(${x} ${y})`, ...attributes }, ...shapes.map(painted));
}

// A long name then breaks at its joints, and not in the middle of a word.
const jointed = (text) => text.split(/(?<=[_./-](?=\p{L}))|(?<=\p{Ll}(?=\p{Lu}))/u).flatMap((part) => [part, element("wbr")]);

function showLegend(legend, keys) {
  const swatch = (colour) => element("i", { style: `background: ${colour}` });
  const swatches = (colours) => element("span", { className: "swatches" }, ...colours.map(swatch));
  legend.replaceChildren(...keys.map(([before, colours, after]) => element("span", {}, before, swatches(colours), after)));
}

// The first row holds the headings, and a star in the first cell marks the chosen row.
function candidatesTable([headings, ...rows]) {
  const line = (tag, cells) =>
    element("tr", { className: cells[0] ? "chosen" : "" }, ...cells.slice(1).map((cell) => element(tag, {}, ...jointed(cell))));
  const nFigures = headings.length - 3;
  const properties = { className: `candidates working ${nFigures > 4 ? "crowded" : ""}`, style: `--figures: ${nFigures}` };
  return element("table", properties, line("th", headings), ...rows.map((row) => line("td", row)));
}

// A button that is out of use stays focusable, so that the keyboard does not lose its place.
function setUsable(button, isUsable) {
  button.setAttribute("aria-disabled", !isUsable);
}

function onPress(button, action) {
  button.addEventListener("click", () => {
    if (button.getAttribute("aria-disabled") !== "true") action();
  });
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const narrow = matchMedia("(max-width: 900px)");

// The detail of one node. On a narrow screen it comes under the tree.
class DetailPanel {
  constructor(onClose) {
    this.panel = byId("detail");
    this.panel.querySelector(".close").addEventListener("click", onClose);
    this.panel.addEventListener("keydown", (event) => {
      if (event.key === "Escape") onClose();
    });
  }

  show({ title, rule, notes, table, chart }, isPicked = true) {
    const parts = [element("p", { className: "rule" }, rule), ...notes.map((note) => element("p", { className: "muted" }, note))];
    if (table) parts.push(candidatesTable(table));
    if (chart?.height) {
      const [width, height] = [chart.width + 16, chart.height + 4];
      parts.push(shape("svg", { class: "chart", width, viewBox: `0 0 ${width} ${height}` }, placed(chart, [8, 2])));
    }
    byId("detail-title").textContent = title;
    this.panel.querySelector(".content").replaceChildren(...parts);
    this.panel.classList.toggle("picked", isPicked);
    this.panel.hidden = false;
    this.panel.scrollTop = 0;
  }

  hide() {
    this.panel.hidden = true;
  }
}
