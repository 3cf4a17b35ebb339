// What the workbench's controls do. Each action is a job, which starts from where the last one ended.
"use strict";

let state = null;
let [answer, shown] = [null, null]; // the server's last answer, and the one that is on the page
let sliding = null; // the slider that made the last edit. Its next move amends that edit.
let nPicks = 0; // of nodes and columns, that are still to be shown
let meant = null; // the node that the user last picked or saw, with the tree that it was `seen` in

const view = new TreeView({
  onPick: (node) => pickNode(node),
  onSeek: (node) => Number.isInteger(node) && node >= 0 && node < shown.nNodes && (pickNode(node), true),
});
const splitter = new Splitter((how) => {
  // The form is out of use while a pick is on its way, but the best split needs only its column.
  const given = nPicks ? null : splitter.wanted(how);
  atNode("split", () => given ?? splitter.wanted("best"), how === "slider" && splitter.fields.stop);
});

// Takes the server's answer for another state, and makes that the state.
async function goTo(next, { isStep = false, seen = null } = {}) {
  answer = await post("/tree", { ...next.question, ...next.view, seen });
  state = next.viewing({ node: answer.node.id });
  state.toAddress(isStep);
  sliding = null;
}

// Later jobs were meant for the tree that this one would have made, so a failure drops them.
function queue(work, key) {
  for (const id of ["undo", "redo", "collapse"]) setUsable(byId(id), true); // as they may be by their turn
  jobs.add(async () => {
    try {
      await work();
      if (!jobs.waiting.length && shown !== answer) show();
      else if (!jobs.waiting.length) showUsable();
    } catch (trouble) {
      [jobs.waiting, nPicks] = [[], 0];
      if (trouble.kind !== "refused" || !shown || byId("results").hidden) throw trouble;
      if (shown !== answer || key || !splitter.isUsable) show();
      showUsable();
      tell(trouble.message);
    }
  }, key);
}

function pick(changes, seen) {
  nPicks++;
  splitter.setUsable(false);
  queue(async () => {
    await goTo(state.viewing(changes), { seen });
    nPicks--;
    show();
  });
}

// An edit that is still on its way may number the nodes anew, so the server is told which tree was seen.
function pickNode(node) {
  meant = { node, seen: shown.fingerprint };
  pick({ node, column: null }, meant.seen);
}

function atNode(name, argumentsOf, slider) {
  const { node, seen } = meant;
  const found = async () => (seen === answer.fingerprint ? node : (await post("/tree", { ...state.question, node, seen })).node.id);
  attempt(name, async () => ({ node: await found(), ...argumentsOf() }), slider);
}

// An edit is kept only if the editor takes it, and it changes something.
function attempt(name, argumentsOf, slider) {
  queue(async () => {
    const amends = slider && slider === sliding;
    const kept = amends && name === "split" ? { keep_below: state.last.arguments.keep_below } : {};
    const edit = { edit: name, arguments: { ...(await argumentsOf()), ...kept } };
    const before = amends ? state.with({ made: state.made - 1 }) : state;
    const next = before.adding(edit).viewing({ node: edit.arguments.node ?? state.view.node });
    answer = await post("/tree", { ...next.question, ...next.view });
    edit.gives = answer.fingerprint;
    if (edit.gives === before.tree) return;
    [state, sliding] = [next, slider];
    state.toAddress(!amends);
  }, slider);
}

function show() {
  const hadFocus = byId("node").contains(document.activeElement);
  showTrouble(null);
  shown = answer;
  if (!nPicks) meant = { node: shown.node.id, seen: shown.fingerprint };
  tell(shown.notices.join(" "));
  showUsable();
  showSaved();
  showScores(shown.scores);
  showHistory(shown.history);
  showLegend(byId("legend"), shown.legend);
  showRoundable(shown.roundable);
  showCutOffs(shown);
  view.show(shown.tree);
  view.markPicked(shown.node.id);
  view.moveTo(shown.node.id, false);
  showNode(shown);
  showCandidates(shown.node, (column) => pick({ column }));
  splitter.show(shown.node);
  splitter.setUsable(nPicks === 0);
  if (hadFocus && !byId("node").querySelector(":focus")?.checkVisibility()) byId("collapse").focus();
}

function showUsable() {
  setUsable(byId("undo"), state.made > 0);
  setUsable(byId("redo"), state.made < state.list.length);
  setUsable(byId("collapse"), !shown.node.isLeaf);
}

function showSaved() {
  byId("saved").textContent = state.isSaved ? (state.file.message ?? "") : byId("saved").dataset.unsaved;
}

async function save() {
  const { message, warning, version } = await post("/save", { ...state.question, version: state.file.version });
  state = state.with({ file: { tree: state.tree, version, message } });
  state.toAddress();
  show();
  tell(warning);
}

function roundingSteps() {
  const text = rounding.step.value.normalize("NFKC").trim();
  const step = text === "" ? "auto" : /^[\d.]+(e-?\d+)?$/.test(text) && Number.isFinite(Number(text)) ? Number(text) : text;
  if (rounding.column.selectedIndex) return { [rounding.column.value]: step };
  if (!text) return null;
  // A step is for the columns of its kind. One that suits none is for the editor to refuse.
  const suited = shown.roundable.filter(([, isNumber]) => step === "auto" || isNumber !== /^[a-z]+$/.test(text));
  return Object.fromEntries((suited.length ? suited : shown.roundable).map(([name]) => [name, step]));
}

// What was typed is read at once, and not at the job's turn.
const editNode = (name, given) => atNode(name, () => given);
const forms = {
  growing: () => editNode("grow", { levels: growing.levels.valueAsNumber || 0, min_samples_leaf: growing.rows.valueAsNumber || 0, ...shown.node.limits }),
  deciding: () => editNode("predict_as", { label: shown.classes[deciding.label.value]?.[0] ?? deciding.number.value }),
  rounding: (steps = roundingSteps()) => attempt("round", () => ({ steps })),
  "cut-off": () => {},
  downloading: () => {
    const [kind, dialect] = byId("downloading").elements.kind.value.split(" ");
    queue(async () => {
      const file = await post("/download", { ...state.question, kind, dialect });
      download(file.name, file.text);
    });
  },
};
for (const [id, action] of Object.entries(forms)) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}
cutOff.stop.addEventListener("input", () => showCutOff(shown.cutOffs.stops[cutOff.stop.valueAsNumber]));
cutOff.stop.addEventListener("change", () => {
  const { positive, thresholds } = shown.cutOffs;
  const given = { positive: shown.classes[positive][0], threshold: thresholds[cutOff.stop.valueAsNumber] };
  attempt("decide", () => given, cutOff.stop);
});
for (const slider of [cutOff.stop, splitter.fields.stop]) slider.addEventListener("pointerdown", () => (sliding = null));
cutOff.positive.addEventListener("change", () => pick({ positive: Number(cutOff.positive.value) }));
byId("any-column").addEventListener("change", ({ target }) => pick({ column: Number(target.value) }));

// The node that an edit was made at keeps its number, so Undo and Redo lead there.
async function step(count) {
  const edit = state.list[state.made + Math.min(count, 0)];
  if (edit) await goTo(state.with({ made: state.made + count }).viewing({ node: edit.arguments.node ?? 0, column: null }), { isStep: true });
}

// Back restores the edits, but cannot take back a save.
function readAddress() {
  [jobs.waiting, nPicks] = [[], 0];
  const wanted = location.hash;
  jobs.add(async () => {
    history.replaceState(null, "", wanted || "#"); // which a job that was running may have changed
    await goTo(Edits.fromAddress().with(state ? { file: state.file } : {}));
    show();
  });
}

const buttons = {
  undo: () => queue(() => step(-1)),
  redo: () => queue(() => step(1)),
  collapse: () => editNode("collapse"),
  retry: readAddress,
  save: () => queue(save),
  skip: () => view.moveTo(view.current),
};
for (const [id, action] of Object.entries(buttons)) onPress(byId(id), () => (state || id === "retry") && action());
addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=range], [type=checkbox])");
  if (!(event.ctrlKey || event.metaKey) || isTyping || !["z", "y"].includes(event.key.toLowerCase())) return;
  event.preventDefault();
  byId(event.key === "z" && !event.shiftKey ? "undo" : "redo").click();
});
addEventListener("beforeunload", (event) => {
  if (state && !isReloading && (!state.isSaved || jobs.isRunning)) event.preventDefault();
});
addEventListener("popstate", readAddress);
readAddress();
