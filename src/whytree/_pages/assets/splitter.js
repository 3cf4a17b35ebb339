// The form in which one column's cut is dragged or typed, or its categories are moved.
"use strict";

// A slider acts when the pointer lets go of it, or on Enter, and not at every arrow key on the way.
function onRelease(slider, action) {
  slider.addEventListener("pointerup", () => setTimeout(action));
  slider.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    action();
  });
}

class Splitter {
  static HEIGHT = 70;

  // `onSplit` gets the arguments of the editor's `split`, but for the node.
  constructor(onSplit) {
    Object.assign(this, { form: byId("splitter"), fields: byId("splitter").elements });
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      onSplit(this.wanted());
    });
    onPress(byId("best"), () => onSplit({ column: this.view.name }));
    this.fields.stop.addEventListener("input", () => this.showStop());
    onRelease(this.fields.stop, () => this.fields.stop.valueAsNumber !== this.view.stop && onSplit(this.wanted()));
    byId("histogram").addEventListener("pointerdown", (event) => event.currentTarget.setPointerCapture(event.pointerId));
    byId("histogram").addEventListener("pointermove", (event) => event.buttons && this.dragTo(event));
    byId("histogram").addEventListener("pointerup", (event) => {
      this.dragTo(event);
      onSplit(this.wanted());
    });
  }

  wanted() {
    const { fields, view } = this;
    const ticked = () => view.categories.filter((_, at) => this.boxes[at].checked).map(({ value }) => value);
    const at = view.categories ? [...ticked(), ...view.unlistedFirst] : fields.at.value;
    const blanks = fields.blanks.value;
    const keeps = !fields.keep.parentNode.hidden && fields.keep.checked;
    return { column: view.name, ...(blanks === "apart" ? { at: [] } : { at, blanks: blanks || null }), keep_below: keeps };
  }

  show({ view, canKeep, spreads }) {
    this.view = view;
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
    this.fields.stop.setAttribute("aria-valuetext", text);
    const key = byId("sides").dataset.key.replace("#2", () => levelRange.join(" – ")).replace("#1", () => levelName);
    byId("sides").replaceChildren(`← ${below} | ${above} →`, element("br"), element("span", { className: "muted" }, key));
  }
}
