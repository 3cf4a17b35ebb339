// Showing the server's answer on the workbench.
"use strict";

const MOST_CANDIDATES = 20; // as buttons; a list has the others
const [growing, deciding, rounding, cutOff] = ["growing", "deciding", "rounding", "cut-off"].map((id) => byId(id).elements);

function showScores({ names, rows }) {
  const keys = Object.keys(rows[0][2]);
  const heading = element("tr", {}, element("td"), ...keys.map((key) => element("th", { scope: "col" }, names[key])));
  const line = ([part, title, cells]) => {
    const cell = (key) => {
      const [value, { text, look }] = cells[key];
      const made = element("td", { id: `${part}-${key}`, className: look }, value, " ", element("b", {}, look ? text : ""));
      made.dataset.label = names[key];
      return made;
    };
    return element("tr", {}, element("th", { scope: "row" }, title), ...keys.map(cell));
  };
  byId("scores").replaceChildren(heading, ...rows.map(line));
}

function showHistory(steps) {
  const entry = ({ words, score, text, look }) => element("li", {}, words, " ", element("span", { className: look }, `${score} `, element("b", {}, text)));
  byId("history").replaceChildren(...steps.map(entry));
}

function showRoundable(columns) {
  byId("rounding").hidden = columns.length === 0;
  const chosen = rounding.column.selectedOptions[0]?.text;
  const options = columns.map(([name]) => new Option(name, name, false, name === chosen));
  rounding.column.replaceChildren(new Option(rounding.column.dataset.all), ...options);
}

const onGains = ({ share, caught }) => `${180 * share} ${80 * (1 - caught)}`;

function showCutOffs({ cutOffs, classes }) {
  byId("cut-off").hidden = !cutOffs;
  if (!cutOffs) return;
  const curve = shape("path", { class: "curve", d: `M${cutOffs.stops.map(onGains).join(" L")}` });
  byId("gains").replaceChildren(shape("path", { d: "M0 0 V80 H180 M0 80 L180 0" }), curve, shape("circle", { r: 4 }));
  cutOff.positive.replaceChildren(...classes.map(([, name], at) => new Option(name, at, false, at === cutOffs.positive)));
  Object.assign(cutOff.stop, { max: cutOffs.stops.length - 1, value: cutOffs.current });
  showCutOff(cutOffs.now);
}

function showCutOff(stop) {
  byId("gains").lastChild.setAttribute("transform", `translate(${onGains(stop)})`);
  byId("cut-off-words").textContent = stop.words;
  cutOff.stop.setAttribute("aria-valuetext", stop.words);
}

function showNode({ node, classes }) {
  byId("node-title").textContent = node.detail.title;
  byId("node-rule").replaceChildren(element("b", {}, node.detail.rule), " ", element("span", { className: "muted" }, node.detail.notes.join(" ")));
  byId("deciding").hidden = !node.canBeSet;
  deciding.label.parentNode.hidden = classes.length === 0;
  deciding.number.parentNode.hidden = classes.length > 0;
  deciding.label.replaceChildren(...classes.map(([, name], at) => new Option(name, at, false, at === node.answer)));
  deciding.number.value = Number(node.answer.toPrecision(6));
}

function showCandidates({ candidates, column: chosen, merit }, onChoose) {
  const hadFocus = byId("candidates").contains(document.activeElement);
  const line = ([column, name, figure, split]) => {
    const button = element("button", {}, ...jointed(name));
    button.setAttribute("aria-pressed", column === chosen);
    onPress(button, () => onChoose(column));
    const cells = [[button], [figure], jointed(split)].map((parts) => element("td", {}, ...parts));
    return element("tr", { className: column === chosen ? "chosen" : "" }, ...cells);
  };
  byId("merit").textContent = merit;
  byId("candidates").tBodies[0].replaceChildren(...candidates.filter(([column], at) => at < MOST_CANDIDATES || column === chosen).map(line));
  byId("any-column").parentNode.hidden = candidates.length <= MOST_CANDIDATES;
  byId("any-column").replaceChildren(...candidates.map(([column, name]) => new Option(name, column, false, column === chosen)));
  if (hadFocus) byId("candidates").querySelector(".chosen button").focus();
}
