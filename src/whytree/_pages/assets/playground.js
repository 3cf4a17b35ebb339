// The address holds the state, the controls show it, and the server's learner answers it.
"use strict";

const controls = byId("controls").elements;
const SLIDERS = ["noise", "max_depth", "min_samples_leaf", "pruning"];
const DEFAULTS = {
  scene: controls.scene.value,
  algorithm: "cart",
  only_plotted: false,
  added: [],
  ...Object.fromEntries(SLIDERS.map((name) => [name, Number(controls[name].defaultValue)])),
  ...Object.fromEntries(["across", "up", "criterion", "step", "node"].map((name) => [name, null])),
};
const WORDS = ["scene", "algorithm", "criterion"];

let state = null;
let answer = null;
let removed = []; // the points that the last "Remove" took, for Undo

const view = new TreeView({
  onPick: (node) => change({ node }, false),
  onHover: (node) => plot.link(node === null ? null : (leaf) => node <= leaf && leaf < node + answer.sizes[node]),
});
const plot = new Plot({ onAdd: addPoint, onHover: (leaf) => view.markLinked(leaf) });
const detail = new DetailPanel(() => {
  change({ node: null }, false);
  view.moveTo(view.current);
});

function readAddress() {
  state = { ...DEFAULTS };
  for (const [name, text] of new URLSearchParams(location.hash.slice(1))) {
    try {
      if (name in state) state[name] = WORDS.includes(name) ? text : JSON.parse(text);
    } catch {
      state[name] = text; // which the server will name as not valid
    }
  }
  refresh();
}

// `isStep` makes it a step of the browser's Back.
function change(changes, isStep = true) {
  Object.assign(state, changes);
  const text = (name) => (WORDS.includes(name) ? state[name] : JSON.stringify(state[name]));
  const given = Object.keys(state).filter((name) => name === "scene" || JSON.stringify(state[name]) !== JSON.stringify(DEFAULTS[name]));
  history[isStep ? "pushState" : "replaceState"](null, "", `#${new URLSearchParams(given.map((name) => [name, text(name)]))}`);
  refresh();
}

// A changed tree has other nodes.
function regrow(changes, isStep = true) {
  change({ step: null, node: null, ...changes }, isStep);
}

function refresh() {
  for (const name of ["scene", "algorithm", ...SLIDERS]) controls[name].value = state[name];
  controls.only_plotted.checked = state.only_plotted;
  setUsable(byId("clear"), state.added.length > 0);
  setUsable(byId("undo"), state.added.length + removed.length > 0);
  update();
}

const update = latestOnly(async (isWanted) => {
  const scene = state.scene;
  const result = await post("/tree", state);
  showTrouble(null);
  if (scene === state.scene) show(result, isWanted());
});

function fill(select, options, chosen) {
  if (select.dataset.options !== JSON.stringify(options)) select.replaceChildren(...options.map(([value, name]) => new Option(name, value)));
  select.dataset.options = JSON.stringify(options);
  if (chosen !== undefined) select.value = chosen;
}

function showControls(result) {
  fill(controls.across, result.columns, result.plotted[0]);
  fill(controls.up, result.columns, result.plotted[1]);
  fill(controls.label, result.classes);
  controls.criterion.value = result.criterion;
  controls.value.defaultValue = result.usual_value ?? "";
  for (const [name, applies] of Object.entries(result.applies)) controls[name].closest("label").hidden = !applies;
}

// While a slider is dragged, answers that are already outdated are shown too, to keep it moving.
function show(result, isLatest) {
  const wasPicked = answer?.is_picked && answer.node;
  answer = result;
  if (isLatest) showControls(result);
  for (const name of SLIDERS) controls[name].previousElementSibling.value = name === "pruning" ? result.ccp_alpha : state[name];
  byId("figures").replaceChildren(...result.figures.map(([id, name, value]) => element("div", { className: "muted" }, name, element("b", { id }, value))));
  byId("caption").textContent = result.caption;
  byId("rows").textContent = [...result.rows.slice(0, 1), ...result.plot.notes, ...result.rows.slice(1)].join(" ");
  for (const id of ["restart", "back"]) setUsable(byId(id), result.step > 0);
  for (const id of ["forward", "finish"]) setUsable(byId(id), result.step < result.n_splits);
  showLegend(byId("legend"), result.legend);
  plot.show(result.plot);
  view.show(result.tree);
  view.markPicked(result.node);
  view.moveTo(result.node, false);
  detail.show(result.detail, result.is_picked);
  if (result.is_picked && wasPicked !== result.node) byId("detail-title").scrollIntoView({ block: "nearest" });
}

function addPoint([x, y]) {
  const [across, up = null] = answer.plotted;
  if (!answer.can_add) return;
  if (answer.applies.value && !controls.value.checkValidity()) {
    byId("settings").open = true;
    return controls.value.reportValidity();
  }
  const target = up === null ? y : Number(controls[answer.applies.value ? "value" : "label"].value);
  removed = [];
  regrow({ added: [...state.added, [across, x, up, y, target]] });
}

// Each data set keeps its own points, for as long as the tab is open.
function switchScene(scene) {
  sessionStorage.setItem(state.scene, JSON.stringify(state.added));
  removed = [];
  regrow({ scene, across: null, up: null, added: JSON.parse(sessionStorage.getItem(scene) ?? "[]") });
}

// The other axis's column swaps the two. The tree stays, unless it is grown on these columns.
function chooseColumn(name, column) {
  const now = { across: state.across ?? answer.plotted[0], up: state.up ?? answer.plotted[1] };
  const other = name === "up" ? "across" : "up";
  const chosen = { [name]: column, [other]: column === now[other] ? now[name] : now[other] };
  (state.only_plotted ? regrow : change)(chosen);
}

let dragged = null; // one drag of a slider is one step of Back
byId("controls").addEventListener("input", ({ target }) => {
  const { name, value } = target;
  if (name === "scene") switchScene(value);
  else if (name === "across" || name === "up") chooseColumn(name, Number(value));
  else if (name === "algorithm") regrow({ algorithm: value, criterion: null });
  else if (name === "criterion") regrow({ criterion: value });
  else if (name === "only_plotted") regrow({ only_plotted: target.checked });
  else if (SLIDERS.includes(name)) regrow({ [name]: Number(value) }, dragged !== target);
  dragged = target;
});
byId("controls").addEventListener("change", () => (dragged = null));
byId("controls").addEventListener("submit", (event) => event.preventDefault());

const stepBy = (count) => Math.min(Math.max((state.step ?? answer.n_splits) + count, 0), answer.n_splits);
const actions = {
  restart: () => regrow({ step: 0 }, false),
  back: () => regrow({ step: stepBy(-1) }, false),
  forward: () => regrow({ step: stepBy(1) }, false),
  finish: () => regrow({}, false),
  retry: update,
  clear: () => {
    removed = state.added;
    regrow({ added: [] });
  },
  undo: () => regrow({ added: removed.length ? removed.splice(0) : state.added.slice(0, -1) }),
};
for (const [id, action] of Object.entries(actions)) onPress(byId(id), action);

const narrow = matchMedia("(max-width: 900px)");
const foldSettings = () => (byId("settings").open = !narrow.matches);
narrow.addEventListener("change", foldSettings);
addEventListener("popstate", readAddress);
foldSettings();
readAddress();
