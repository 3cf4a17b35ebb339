// The address holds the edits, so that a reload loses nothing. The server's editor makes them.
"use strict";

let state = null; // `edits`, of which the first `made` are in force; and the picked `node` and `column`
let answer = null;

const view = new TreeView({
  onPick: (node) => go({ node, column: null }),
  onSeek: (node) => {
    const exists = Number.isInteger(node) && node >= 0 && node < answer.nNodes;
    if (exists) go({ node, column: null });
    return exists;
  },
});
const splitter = new Splitter((given) => attempt("split", { node: state.node, ...given }));
const [growing, deciding, rounding, cutOff] = ["growing", "deciding", "rounding", "cut-off"].map((id) => byId(id).elements);

const questionOf = ({ edits, made, node, column }) => ({ edits: edits.slice(0, made), node, column });

function readAddress() {
  state = { edits: [], made: 0, node: 0, column: null };
  try {
    Object.assign(state, JSON.parse(decodeURIComponent(location.hash.slice(1)) || "{}"));
  } catch {
    state.node = location.hash; // which the server will name as not valid
  }
  update();
}

function go(changes) {
  Object.assign(state, changes);
  history.replaceState(null, "", `#${encodeURIComponent(JSON.stringify(state))}`);
  update();
}

let pending = null; // an edit that is being tried, and is kept only if the editor takes it
function attempt(edit, given) {
  pending = { edit, arguments: given };
  update();
}

const update = latestOnly(async (isWanted) => {
  const [edit, edits] = [pending, state.edits.slice(0, state.made)];
  const tried = edit ? { ...state, edits: [...edits, edit], made: edits.length + 1 } : state;
  pending = null;
  try {
    const result = await post("/tree", questionOf(tried));
    if (edit) state = { ...state, edits: tried.edits, made: tried.made };
    history.replaceState(null, "", `#${encodeURIComponent(JSON.stringify(state))}`);
    showTrouble(null);
    if (isWanted()) show(result);
  } catch (trouble) {
    if (!edit || trouble.kind !== "refused") throw trouble;
    tell(trouble.message);
  }
});

function tell(message) {
  Object.assign(byId("notices"), { textContent: message, hidden: !message });
}

function show(result) {
  answer = result;
  state.node = result.node.id;
  tell(result.notices.join(" "));
  setUsable(byId("undo"), state.made > 0);
  setUsable(byId("redo"), state.made < state.edits.length);
  if (!result.isSaved) byId("saved").textContent = byId("saved").dataset.unsaved;
  else if (byId("saved").textContent === byId("saved").dataset.unsaved) byId("saved").textContent = "";
  showScores(result.scores);
  const entry = ({ words, score, text, look }) => element("li", {}, words, " ", element("span", { className: look }, `${score} `, element("b", {}, text)));
  byId("history").replaceChildren(...result.history.map(entry));
  showLegend(byId("legend"), result.legend);
  showRoundable(result.roundable);
  showGains(result.gains);
  view.show(result.tree);
  view.markPicked(result.node.id);
  view.moveTo(result.node.id, false);
  showNode(result.node);
}

function showScores({ names, rows }) {
  const keys = Object.keys(rows[0][2]);
  const heading = element("tr", {}, element("td"), ...keys.map((key) => element("th", { scope: "col" }, names[key])));
  const line = ([part, title, cells]) => {
    const cell = (key) => {
      const [value, { text, look }] = cells[key];
      return element("td", { id: `${part}-${key}`, className: look }, value, " ", element("b", {}, look ? text : ""));
    };
    return element("tr", {}, element("th", { scope: "row" }, title), ...keys.map(cell));
  };
  byId("scores").replaceChildren(heading, ...rows.map(line));
}

function showRoundable(columns) {
  const chosen = rounding.column.selectedOptions[0]?.text;
  const options = columns.map(([name]) => new Option(name, name, false, name === chosen));
  rounding.column.replaceChildren(new Option(rounding.column.dataset.all), ...options);
}

function showGains(gains) {
  byId("cut-off").hidden = !gains;
  if (!gains) return;
  const place = ([share, caught]) => `${180 * share} ${80 * (1 - caught)}`;
  const curve = shape("path", { class: "curve", d: `M${[...gains.points, [1, 1]].map(place).join(" L")}` });
  byId("gains").replaceChildren(shape("path", { d: "M0 0 V80 H180 M0 80 L180 0" }), curve, shape("circle", { r: 4 }));
  Object.assign(cutOff.stop, { max: gains.points.length - 1, value: gains.current });
  showCutOff();
}

function showCutOff() {
  const [share, caught, , words] = answer.gains.points[cutOff.stop.valueAsNumber];
  byId("gains").lastChild.setAttribute("transform", `translate(${180 * share} ${80 * (1 - caught)})`);
  byId("cut-off-words").textContent = words;
  cutOff.stop.setAttribute("aria-valuetext", words);
}

function showNode(node) {
  const hadFocus = byId("node").contains(document.activeElement);
  const wasInCandidates = byId("candidates").contains(document.activeElement);
  byId("node-title").textContent = node.detail.title;
  byId("node-rule").replaceChildren(node.detail.rule, ". ", element("span", { className: "muted" }, ...node.detail.notes));
  setUsable(byId("collapse"), !node.isLeaf);
  byId("deciding").hidden = !node.isLeaf;
  deciding.label.parentNode.hidden = node.classes.length === 0;
  deciding.number.parentNode.hidden = node.classes.length > 0;
  deciding.label.replaceChildren(...node.classes.map(([, name], at) => new Option(name, at, false, at === node.answer)));
  deciding.number.value = Number(node.answer.toPrecision(6));
  byId("merit").textContent = node.merit;
  const line = ([column, name, merit, split]) => {
    const button = element("button", {}, name);
    button.setAttribute("aria-pressed", column === node.column);
    onPress(button, () => go({ column }));
    const cells = [button, merit, split].map((cell) => element("td", {}, cell));
    return element("tr", { className: column === node.column ? "chosen" : "" }, ...cells);
  };
  byId("candidates").tBodies[0].replaceChildren(...node.candidates.map(line));
  splitter.show(node);
  if (wasInCandidates) byId("candidates").querySelector(".chosen button")?.focus();
  if (hadFocus && !byId("node").querySelector(":focus")?.checkVisibility()) byId("collapse").focus();
}

// A failure here leaves the tree as it is, so it is told beside the button.
async function ask(path, more = {}) {
  byId("results").setAttribute("aria-busy", true);
  try {
    return await post(path, { edits: questionOf(state).edits, ...more });
  } catch (trouble) {
    if (trouble.kind === "refused") tell(trouble.message);
    else showTrouble(trouble);
  } finally {
    byId("results").setAttribute("aria-busy", false);
  }
}

const forms = {
  growing: () => {
    const { id, depth, limits } = answer.node;
    attempt("grow", { node: id, max_depth: depth + growing.levels.valueAsNumber, min_samples_leaf: growing.rows.valueAsNumber, ...limits });
  },
  deciding: () => attempt("predict_as", { node: state.node, label: answer.node.classes[deciding.label.value]?.[0] ?? deciding.number.value }),
  rounding: () => {
    const text = rounding.step.value.trim();
    const step = text === "" ? "auto" : Number.isNaN(Number(text)) ? text : Number(text);
    const suits = ([, isNumber]) => step === "auto" || isNumber === (typeof step === "number");
    const columns = rounding.column.selectedIndex ? [[rounding.column.value]] : answer.roundable.filter(suits);
    attempt("round", { steps: rounding.column.selectedIndex || text ? Object.fromEntries(columns.map(([name]) => [name, step])) : null });
  },
  "cut-off": () => {
    const { points, positive, current } = answer.gains;
    if (cutOff.stop.valueAsNumber !== current) attempt("decide", { positive, threshold: points[cutOff.stop.valueAsNumber][2] });
  },
  downloading: async () => {
    const [kind, dialect] = byId("downloading").elements.kind.value.split(" ");
    const file = await ask("/download", { kind, dialect });
    if (file) download(file.name, file.text);
  },
};
for (const [id, action] of Object.entries(forms)) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}
cutOff.stop.addEventListener("input", showCutOff);
onRelease(cutOff.stop, forms["cut-off"]);

// The node that an edit was made at keeps its number, so Undo and Redo lead there.
const stepTo = (made, edit) => go({ made, node: edit.arguments.node ?? 0, column: null });
const buttons = {
  undo: () => stepTo(state.made - 1, state.edits[state.made - 1]),
  redo: () => stepTo(state.made + 1, state.edits[state.made]),
  collapse: () => attempt("collapse", { node: state.node }),
  retry: update,
  save: async () => {
    const result = await ask("/save");
    byId("saved").textContent = result?.message ?? byId("saved").dataset.unsaved;
    if (result) tell("");
  },
};
for (const [id, action] of Object.entries(buttons)) onPress(byId(id), action);
addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=range], [type=checkbox])");
  if (!(event.ctrlKey || event.metaKey) || isTyping || !["z", "y"].includes(event.key.toLowerCase())) return;
  event.preventDefault();
  byId(event.key === "z" && !event.shiftKey ? "undo" : "redo").click();
});
addEventListener("popstate", readAddress);
readAddress();
