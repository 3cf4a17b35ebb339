// The playground's plot. It is drawn at its real size, so its text stays legible on any screen.
"use strict";

class Plot {
  static LONGEST_LABEL = 16; // letters; the whole name shows under the plot when it is pointed at
  static LINE = 12;

  constructor({ onAdd, onHover }) {
    Object.assign(this, { svg: byId("plot"), cursor: [0.5, 0.5] });
    const placeOf = (event) => {
      const frame = this.svg.getBoundingClientRect();
      const place = [(event.clientX - frame.left - this.left) / this.width, 1 - (event.clientY - frame.top - this.top) / this.height];
      return place.every((share) => share >= 0 && share <= 1) ? place : null;
    };
    this.svg.addEventListener("click", (event) => {
      if (placeOf(event)) onAdd(this.valuesAt(placeOf(event)));
    });
    this.svg.addEventListener("pointermove", (event) => {
      this.describe(placeOf(event));
      onHover("leaf" in event.target.dataset ? Number(event.target.dataset.leaf) : null);
    });
    this.svg.addEventListener("pointerleave", () => {
      this.describe(null);
      onHover(null);
    });
    this.svg.addEventListener("keydown", (event) => {
      const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1], Enter: [0, 0] }[event.key];
      if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.cursor = this.cursor.map((share, at) => Math.min(Math.max(share + 0.02 * move[at], 0), 1));
      this.placeCursor();
      this.describe(this.cursor);
      if (event.key === "Enter") onAdd(this.valuesAt(this.cursor));
    });
    new ResizeObserver(() => this.data && this.svg.clientWidth && this.show(this.data)).observe(this.svg.parentNode);
  }

  valuesAt(place) {
    return this.data.axes.map(({ low, high, step, isCategorical, ticks }, at) => {
      const value = Number((Math.round((low + place[at] * (high - low)) / step) * step).toPrecision(13));
      return isCategorical ? Math.min(Math.max(value, 0), ticks.length - 1) : value;
    });
  }

  describe(place) {
    const named = ({ name, isCategorical, ticks }, at) => (isCategorical ? `${name} = ${ticks[this.valuesAt(place)[at]][1]}` : []);
    byId("pointed").textContent = (place && this.data.axes.flatMap(named).join(", ")) || byId("pointed").dataset.hint;
  }

  x(share) {
    return this.left + share * this.width;
  }

  y(share) {
    return this.top + (1 - share) * this.height;
  }

  placeCursor() {
    this.svg.querySelector(".cursor").setAttribute("d", `M${this.x(this.cursor[0])} ${this.y(this.cursor[1])} m-8 0 h16 m-8 -8 v16`);
  }

  label(text, attributes = {}, longest = Plot.LONGEST_LABEL) {
    const letters = [...text];
    const shown = letters.length > longest ? `${letters.slice(0, longest - 6).join("")}…${letters.slice(-5).join("")}` : text;
    return this.svg.appendChild(shape("text", attributes, shown, shape("title", {}, text)));
  }

  // Makes room for the labels, turns them if they crowd, and thins them out if they still do.
  drawAxes([across, up]) {
    const frame = this.svg.getBoundingClientRect();
    const widest = (labels) => Math.max(0, ...labels.map((label) => label.getComputedTextLength()));
    const [xLabels, yLabels] = [across, up].map(({ ticks }) => ticks.map(([, text]) => this.label(text, { "text-anchor": "end" })));
    Object.assign(this, { top: 6, left: widest(yLabels) + 26 });
    this.width = frame.width - this.left - 12;
    const isTurned = (widest(xLabels) + 6) * xLabels.length > this.width;
    this.height = frame.height - this.top - 22 - (isTurned ? widest(xLabels) + 6 : Plot.LINE + 2);
    const place = (labels, room, transform) =>
      labels.forEach((label, at) => {
        if (at % Math.ceil((labels.length * Plot.LINE) / room)) label.remove();
        else label.setAttribute("transform", transform(at));
      });
    const under = (at) => `translate(${this.x(across.ticks[at][0]) + (isTurned ? 4 : 0)} ${this.y(0) + (isTurned ? 4 : 14)})`;
    place(xLabels, this.width, (at) => under(at) + (isTurned ? " rotate(-90)" : ""));
    place(yLabels, this.height, (at) => `translate(${this.left - 5} ${this.y(up.ticks[at][0]) + 4})`);
    if (!isTurned) for (const label of xLabels) label.setAttribute("text-anchor", "middle");
    const title = { "text-anchor": "middle", "font-weight": 600 };
    this.label(across.name, { x: this.x(0.5), y: frame.height - 4, ...title }, 40);
    this.label(up.name, { transform: `translate(11 ${this.y(0.5)}) rotate(-90)`, ...title }, 30);
  }

  // Places come as shares of the plot's width and height.
  show(data) {
    this.data = data;
    this.svg.replaceChildren();
    this.drawAxes(data.axes);
    const [regions, levels] = [[], []];
    for (const { leaf, colour, across, up, level } of data.regions) {
      const size = { width: (across[1] - across[0]) * this.width, height: (up[1] - up[0]) * this.height };
      regions.push(shape("rect", { class: "region", x: this.x(across[0]), y: this.y(up[1]), ...size, fill: colour, "data-leaf": leaf }));
      if (level !== null) levels.push(shape("path", { class: "level", d: `M${this.x(across[0])} ${this.y(level)} H${this.x(across[1])}` }));
    }
    const radius = data.points.length > 100 ? 2.6 : 4.5;
    const points = data.points.map(([across, up, colour, kind, leaf]) => {
      const [cx, cy] = [this.x(across), this.y(up)];
      if (kind === 2) return shape("path", { class: "point added", d: `M${cx} ${cy} m0 -7 l7 7 l-7 7 l-7 -7z`, fill: colour, "data-leaf": leaf });
      const look = kind ? { fill: "var(--paper)", stroke: colour, "stroke-width": 1.3 } : { fill: colour };
      return shape("circle", { class: "point", cx, cy, r: radius, ...look, "data-leaf": leaf });
    });
    this.svg.append(...regions, ...points, ...levels, shape("path", { class: "cursor" }));
    this.placeCursor();
    this.describe(null);
  }

  // Brings out the regions and rows of the leaves that pass `isWanted`. With null, all are alike.
  link(isWanted) {
    for (const part of this.svg.querySelectorAll("[data-leaf]")) {
      const isIn = isWanted?.(Number(part.dataset.leaf));
      if (part.classList.contains("region")) part.classList.toggle("linked", isIn === true);
      else part.classList.toggle("apart", isIn === false);
    }
  }
}
