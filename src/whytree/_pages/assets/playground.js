// The page only shows what the server's learner answers.
"use strict";

const byId = (id) => document.getElementById(id);
const controls = byId("controls").elements;
const [LEFT, TOP, WIDTH, HEIGHT] = [78, 6, 436, 430];
const view = new TreeView(byId("tree"), { onHover: (node) => link(node?.node ?? null) });
let added = [];
let step = null; // the number of splits shown, or null for all
let answer = null;
let isAsking = false;
let isOutdated = false;

// One request at a time, and always the latest: a dragged slider never builds up a queue.
async function update() {
  isOutdated = true;
  if (isAsking) return;
  isAsking = true;
  byId("results").ariaBusy = true;
  while (isOutdated) {
    isOutdated = false;
    try {
      const headers = { "Content-Type": "application/json" };
      const response = await fetch("/tree", { method: "POST", headers, body: JSON.stringify(question()) });
      if (response.status >= 500) throw new Error("The server failed. Its terminal shows why.");
      const result = await response.json();
      if (result.error) throw new Error(result.error);
      byId("error").hidden = true;
      if (!isOutdated || result.scene === answer?.scene) show(result);
    } catch (error) {
      Object.assign(byId("error"), { hidden: false, textContent: error.message });
    }
  }
  isAsking = false;
  byId("results").ariaBusy = false;
}

function question() {
  const text = (name) => [name, controls[name].value];
  const number = (name) => [name, controls[name].value === "" ? null : Number(controls[name].value)];
  return Object.fromEntries([
    ...["scene", "algorithm", "criterion"].map(text),
    ...["across", "up", "noise", "max_depth", "min_samples_leaf", "pruning"].map(number),
    ["added", added],
    ["step", step],
  ]);
}

function fill(select, names, chosen) {
  if (select.dataset.names === JSON.stringify(names)) return;
  select.dataset.names = JSON.stringify(names);
  select.replaceChildren(...names.map((name, at) => new Option(name, at, false, at === chosen)));
}

function show(result) {
  answer = result;
  fill(controls.across, result.columns, result.chosen[0]);
  fill(controls.up, result.columns, result.chosen[1]);
  fill(controls.label, result.classes, 0);
  for (const [name, isShown] of Object.entries(result.controls)) controls[name].parentNode.hidden = !isShown;
  for (const output of document.querySelectorAll("output")) {
    const slider = output.nextElementSibling;
    output.value = slider.name === "pruning" ? result.ccp_alpha : slider.value;
  }
  byId("figures").replaceChildren(
    ...result.figures.map(([id, name, value]) => element("div", { className: "muted" }, name, element("b", { id, style: "color: var(--ink)" }, value))),
  );
  byId("legend").replaceChildren(
    ...result.legend.map(([colour, meaning]) => element("span", {}, element("i", { style: `background: ${colour}` }), meaning)),
  );
  byId("step").textContent = result.step_text;
  byId("gains").replaceChildren(result.gains.length ? candidatesTable(result.gains) : "");
  byId("back").disabled = byId("restart").disabled = result.step === 0;
  byId("forward").disabled = byId("finish").disabled = result.step === result.n_splits;
  byId("clear").disabled = added.length === 0;
  drawPlot(result);
  view.show(result.cards);
}

// Places come as shares of the plot's width and height.
function drawPlot({ regions, points, axes }) {
  const [x, y] = [(share) => LEFT + share * WIDTH, (share) => TOP + (1 - share) * HEIGHT];
  const parts = [];
  for (const { path, colour, across, up, level } of regions) {
    const size = { width: (across[1] - across[0]) * WIDTH, height: (up[1] - up[0]) * HEIGHT };
    const region = shape("rect", { class: "region", x: x(across[0]), y: y(up[1]), ...size, fill: colour, "data-path": path.join(" ") });
    region.onmouseenter = () => link(path.findLast((node) => view.nodes.has(node)));
    region.onmouseleave = () => link(null);
    parts.push(region);
    if (level !== null) parts.push(shape("path", { d: `M${x(across[0])} ${y(level)} H${x(across[1])}`, stroke: "#1f2933", "stroke-width": 2.5 }));
  }
  for (const [across, up, colour, isHeldOut] of points) {
    const look = isHeldOut ? { r: 3, fill: "#fff", stroke: colour, "stroke-width": 1.4 } : { r: 3.6, fill: colour, stroke: "#fff", "stroke-width": 0.6 };
    parts.push(shape("circle", { cx: x(across), cy: y(up), ...look }));
  }
  const middle = { "text-anchor": "middle" };
  parts.push(
    ...axes[0].ticks.map(([at, text]) => shape("text", { x: x(at), y: y(0) + 16, ...middle }, text)),
    ...axes[1].ticks.map(([at, text]) => shape("text", { x: LEFT - 6, y: y(at) + 4, "text-anchor": "end" }, text)),
    shape("text", { x: x(0.5), y: y(0) + 36, "font-weight": 600, ...middle }, axes[0].name),
    shape("text", { transform: `translate(11 ${y(0.5)}) rotate(-90)`, "font-weight": 600, ...middle }, axes[1].name),
  );
  byId("plot").replaceChildren(...parts);
}

// Marks a node together with the regions of all the leaves below it.
function link(node) {
  view.mark(node);
  for (const region of document.querySelectorAll(".region")) {
    region.classList.toggle("marked", region.dataset.path.split(" ").includes(String(node)));
  }
}

byId("plot").onclick = (event) => {
  const place = new DOMPoint(event.clientX, event.clientY).matrixTransform(byId("plot").getScreenCTM().inverse());
  const [across, up] = [(place.x - LEFT) / WIDTH, 1 - (place.y - TOP) / HEIGHT];
  if (!answer?.can_add || Math.min(across, up) < 0 || Math.max(across, up) > 1) return;
  added.push([across, up, Number(controls.label.value)]);
  update();
};

byId("controls").oninput = ({ target }) => {
  if (target.name === "label") return;
  if (["scene", "across", "up"].includes(target.name)) added = [];
  if (target.name === "scene") for (const name of ["across", "up"]) fill(controls[name], []);
  step = null;
  update();
};

const actions = {
  clear: () => (added = []),
  restart: () => (step = 0),
  back: () => (step = Math.max((step ?? answer.n_splits) - 1, 0)),
  forward: () => (step = Math.min((step ?? answer.n_splits) + 1, answer.n_splits)),
  finish: () => (step = null),
};
for (const [id, action] of Object.entries(actions)) {
  byId(id).onclick = () => {
    action();
    update();
  };
}
addEventListener("resize", () => answer && view.setZoom(null));
update();
