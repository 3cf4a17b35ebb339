// The address holds the state, the controls show it, and the server's learner answers it.
"use strict";

const controls = byId("controls").elements;
const SLIDERS = ["noise", "max_depth", "min_samples_leaf", "pruning"];
const DEFAULTS = {
  scene: controls.scene.value,
  algorithm: "cart",
  only_plotted: false,
  pruned: true,
  added: [],
  ...Object.fromEntries(SLIDERS.map((name) => [name, Number(controls[name].defaultValue)])),
  ...Object.fromEntries(["across", "up", "criterion", "step", "node"].map((name) => [name, null])),
};
const WORDS = ["scene", "algorithm", "criterion"];

let state = null;
let answer = null;
const { table: TABLE, otherTable } = byId("controls").dataset; // the fingerprint of the user's own table

// The points that the last "Remove" took, for Undo. They belong to one step of the browser's Back.
const removed = () => history.state?.removed ?? [];

const view = new TreeView({
  onPick: (node) => change({ node }, false),
  onSeek: (node) => Number.isInteger(node) && node >= 0 && node < answer.sizes.length && (change({ node }, false), true),
  onHover: (node) => plot.link(node === null ? null : (leaf) => node <= leaf && leaf < node + answer.sizes[node]),
});
const plot = new Plot({ onAdd: addPoint, onHover: (leaf) => view.markLinked(leaf) });
const detail = new DetailPanel(() => {
  change({ node: null }, false);
  view.moveTo(view.current);
});

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  state = { ...DEFAULTS };
  for (const [name, text] of given) {
    try {
      if (name in state) state[name] = WORDS.includes(name) ? text : JSON.parse(text);
    } catch {
      state[name] = text; // which the server will name as not valid
    }
  }
  const isOfOtherTable = (given.get("table") ?? TABLE) !== TABLE;
  if (isOfOtherTable) regrow({ scene: DEFAULTS.scene, across: null, up: null, added: [] }, false);
  else change({}, false);
  tell(isOfOtherTable ? otherTable : "");
}

// `isStep` makes it a step of the browser's Back.
function change(changes, isStep = true, taken = "added" in changes ? [] : removed()) {
  Object.assign(state, changes);
  const text = (name) => (WORDS.includes(name) ? state[name] : JSON.stringify(state[name]));
  const names = Object.keys(state).filter((name) => name === "scene" || JSON.stringify(state[name]) !== JSON.stringify(DEFAULTS[name]));
  const given = new URLSearchParams(names.map((name) => [name, text(name)]));
  if (state.scene === "table") given.set("table", TABLE);
  history[isStep ? "pushState" : "replaceState"]({ removed: taken }, "", `#${given}`);
  tell("");
  refresh();
}

// A changed tree has other nodes.
function regrow(changes, ...more) {
  change({ step: null, node: null, ...changes }, ...more);
}

function refresh() {
  for (const name of ["scene", "algorithm", ...SLIDERS]) controls[name].value = state[name];
  for (const name of ["only_plotted", "pruned"]) controls[name].checked = state[name];
  setUsable(byId("clear"), state.added.length > 0);
  setUsable(byId("undo"), state.added.length + removed().length > 0);
  update();
}

function update() {
  jobs.add(async () => {
    const scene = state.scene;
    const result = await post("/tree", state);
    showTrouble(null);
    if (scene === state.scene) show({ ...result, scene }, jobs.waiting.length === 0);
  }, "tree");
}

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
  const isNewPick = result.is_picked && !(answer?.is_picked && answer.node === result.node);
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
  if (isNewPick) byId("detail-title").scrollIntoView({ block: "nearest" });
}

function addPoint([x, y]) {
  const [across, up = null] = answer.plotted;
  if (!answer.can_add || answer.scene !== state.scene) return;
  if (answer.applies.value && !controls.value.checkValidity()) return tell(controls.value.dataset.lacking);
  const target = up === null ? y : Number(controls[answer.applies.value ? "value" : "label"].value);
  regrow({ added: [...state.added, [across, x, up, y, target]] });
}

// Each data set keeps its own points, for as long as the tab is open.
function switchScene(scene) {
  sessionStorage.setItem(TABLE + state.scene, JSON.stringify(state.added));
  regrow({ scene, across: null, up: null, added: JSON.parse(sessionStorage.getItem(TABLE + scene) ?? "[]") });
}

// The other axis's column swaps the two. The tree stays, unless it is grown on these columns.
function chooseColumn(name, column) {
  if (answer.scene !== state.scene) return; // the list is still that of the last data set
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
  else if (target.type === "checkbox") regrow({ [name]: target.checked });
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
  clear: () => regrow({ added: [] }, true, state.added),
  undo: () => regrow({ added: removed().length ? removed() : state.added.slice(0, -1) }),
};
for (const [id, action] of Object.entries(actions)) onPress(byId(id), action);

addEventListener("popstate", readAddress);
readAddress();
