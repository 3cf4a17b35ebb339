// The form in which one column's cut is dragged or typed, or its categories are moved.
"use strict";

class Splitter {
  static HEIGHT = 70;

  // `onSplit` is called with "form", "best" or "slider", for where the split was asked for.
  constructor(onSplit) {
    Object.assign(this, { form: byId("splitter"), fields: byId("splitter").elements });
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.isTyping = false;
      onSplit("form");
    });
    this.fields.at.addEventListener("input", () => (this.isTyping = true));
    onPress(byId("best"), () => onSplit("best"));
    this.fields.stop.addEventListener("input", () => this.showStop());
    this.fields.stop.addEventListener("change", () => onSplit("slider"));
    this.fields.stop.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault(); // or the form would make the same edit a second time
      onSplit("slider");
    });
    const histogram = byId("histogram");
    const whileHeld = (action) => (event) => histogram.hasPointerCapture(event.pointerId) && action(event);
    histogram.addEventListener("pointerdown", (event) => {
      if (event.button === 0 && !event.ctrlKey) histogram.setPointerCapture(event.pointerId); // Ctrl-click is a Mac's right-click
    });
    histogram.addEventListener("pointermove", whileHeld((event) => this.dragTo(event)));
    histogram.addEventListener("pointercancel", () => this.showNumbers(this.view)); // a finger went on to scroll
    histogram.addEventListener("pointerup", whileHeld((event) => {
      this.dragTo(event);
      onSplit("form");
    }));
  }

  // The arguments of the editor's `split`, but for the node.
  wanted(how) {
    const { fields, view } = this;
    const given = { column: view.name, keep_below: !fields.keep.parentNode.hidden && fields.keep.checked };
    if (how === "best") return given;
    const ticked = () => view.categories.filter((_, at) => this.boxes[at].checked).map(({ value }) => value);
    const at = view.categories ? [...ticked(), ...view.unlistedFirst] : fields.at.value;
    const blanks = fields.blanks.value;
    return { ...given, ...(blanks === "apart" ? { at: [] } : { at, blanks: blanks || null }) };
  }

  setUsable(isUsable) {
    this.isUsable = isUsable;
    for (const part of this.form.querySelectorAll("#numbers, #categories, label, button:not(#best)")) part.inert = !isUsable;
  }

  show({ id, view, canKeep, spreads }) {
    const isSame = id === this.node && view?.name === this.view?.name;
    const typed = isSame && this.isTyping ? this.fields.at.value : null; // while an answer was on its way
    Object.assign(this, { view, node: id });
    this.form.hidden = !view?.categories && !view?.stops;
    if (this.form.hidden) return;
    const { fields } = this;
    byId("column-title").textContent = view.title;
    byId("numbers").hidden = fields.at.parentNode.hidden = !view.stops;
    byId("categories").hidden = !view.categories;
    fields.keep.parentNode.hidden = !canKeep;
    fields.blanks.parentNode.hidden = !view.blanks;
    fields.blanks.querySelector("[value=spread]").hidden = !spreads;
    fields.blanks.value = (view.blanks && view.blankSide) || "";
    byId("blank-figures").textContent = `${byId("blank-figures").dataset.words} (${view.blanks ?? 0})`;
    if (view.stops) this.showNumbers(view);
    else this.showCategories(view);
    this.isTyping = typed !== null;
    if (this.isTyping) fields.at.value = typed;
  }

  showCategories({ categories, note }) {
    this.boxes = categories.map(({ isFirst }) => element("input", { type: "checkbox", checked: isFirst }));
    const line = ({ text, figures, share }, at) => {
      const bar = element("span", { className: "count", style: `--share: ${100 * share}%` }, figures);
      return element("label", {}, this.boxes[at], element("span", {}, text), bar);
    };
    byId("categories").querySelector("div").replaceChildren(...categories.map(line));
    byId("categories").querySelector("p").textContent = note;
  }

  showNumbers({ bars, ticks, stops, stop }) {
    const { HEIGHT } = Splitter;
    const percent = (share) => `${100 * share}%`;
    const parts = bars.flatMap(([height, level], at) => {
      const box = { x: percent(at / bars.length), width: percent(0.9 / bars.length), y: HEIGHT * (1 - height), height: HEIGHT * height };
      const dot = { cx: percent((at + 0.45) / bars.length), cy: 4 + (HEIGHT - 8) * (1 - level), r: 3 };
      return level === null ? [] : [shape("rect", box), shape("circle", dot)];
    });
    const labels = ticks.map(([at, text]) => shape("text", { x: percent(at), y: HEIGHT + 12 }, text));
    byId("histogram").replaceChildren(...parts, ...labels, shape("line", { y1: 0, y2: HEIGHT }));
    Object.assign(this.fields.stop, { max: stops.length - 1, value: stop });
    this.showStop();
  }

  dragTo(event) {
    const frame = byId("histogram").getBoundingClientRect();
    const distances = this.view.stops.map(([share]) => Math.abs(share - (event.clientX - frame.left) / frame.width));
    this.fields.stop.value = distances.indexOf(Math.min(...distances));
    this.showStop();
  }

  showStop() {
    const { stops, levelName, levelRange } = this.view;
    const [share, text, below, above] = stops[this.fields.stop.valueAsNumber];
    for (const end of ["x1", "x2"]) byId("histogram").querySelector("line").setAttribute(end, `${100 * share}%`);
    this.fields.at.value = text;
    this.isTyping = false;
    this.fields.stop.setAttribute("aria-valuetext", text);
    const key = byId("sides").dataset.key.replace("#2", () => levelRange.join(" – ")).replace("#1", () => levelName);
    byId("sides").replaceChildren(`← ${below} | ${above} →`, element("br"), element("span", { className: "muted" }, key));
  }
}
