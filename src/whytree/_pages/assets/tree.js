// Draws the cards of a tree. Users' text only ever enters the page as text nodes.
"use strict";

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// The first row holds the headings, and a star in the first cell marks the chosen row.
function candidatesTable([headings, ...rows]) {
  const line = (tag, cells) =>
    element("tr", { className: cells[0] ? "chosen" : "" }, ...cells.slice(1).map((cell) => element(tag, {}, cell)));
  return element("table", {}, line("th", headings), ...rows.map((row) => line("td", row)));
}

class TreeView {
  static WIDTH = 144;
  static HEIGHT = 156;

  constructor(frame, { onPick = () => {}, onHover = () => {}, foldLabel = null }) {
    Object.assign(this, { frame, onPick, onHover, foldLabel, zoom: null, marked: null });
  }

  show(cards, openDepth = Infinity) {
    this.nodes = new Map(cards.map((card) => [card.node, { ...card, children: [], depth: 0 }]));
    for (const node of this.nodes.values()) {
      const parent = this.nodes.get(node.parent);
      parent?.children.push(node);
      node.depth = parent ? parent.depth + 1 : 0;
      node.isOpen = node.depth < openDepth;
    }
    this.root = this.nodes.get(cards[0].node);
    this.draw();
  }

  // Sets each child's offset from its parent, and returns the subtree's edges at each depth.
  arrange(node) {
    const children = node.isOpen ? node.children : [];
    let merged = [];
    for (const child of children) {
      const outline = this.arrange(child);
      const overlaps = merged.slice(0, outline.length).map(([, high], depth) => high - outline[depth][0] + 1);
      child.offset = merged.length ? Math.max(...overlaps) : 0;
      outline.forEach(([low, high], depth) => {
        merged[depth] = [merged[depth]?.[0] ?? low + child.offset, high + child.offset];
      });
    }
    const centre = children.length ? children.at(-1).offset / 2 : 0;
    for (const child of children) child.offset -= centre;
    return [[0, 0], ...merged.map(([low, high]) => [low - centre, high - centre])];
  }

  draw() {
    const { WIDTH, HEIGHT } = TreeView;
    const outline = this.arrange(this.root);
    const first = Math.min(...outline.map(([low]) => low));
    const width = (Math.max(...outline.map(([, high]) => high)) - first + 1) * WIDTH + 12;
    const height = outline.length * HEIGHT;
    const edges = shape("svg", { width, height });
    this.canvas = element("div", { className: "canvas" }, edges);
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });

    const place = (node, x) => {
      const top = node.depth * HEIGHT - 24;
      const slot = this.slot(node);
      Object.assign(slot.style, { left: `${x - 66}px`, top: `${top}px` });
      this.canvas.append(slot);
      for (const child of node.isOpen ? node.children : []) {
        const [to, start, bend] = [x + child.offset * WIDTH, top + 100, top + HEIGHT];
        const d = `M${x} ${start} C${x} ${(start + bend) / 2} ${to} ${(start + bend) / 2} ${to} ${bend} v42`;
        edges.append(shape("path", { d, stroke: child.colour, "stroke-width": 1.5 + 17 * child.share }));
        place(child, to);
      }
    };
    place(this.root, (0.5 - first) * WIDTH + 6);
    this.frame.replaceChildren(this.canvas);
    this.size = { width, height };
    this.setZoom(this.zoom);
    this.mark(this.marked);
  }

  slot(node) {
    const bar = element("div", { className: "bar" });
    for (const [share, colour] of node.bar) {
      Object.assign(bar.appendChild(element("i")).style, { width: `${100 * share}%`, background: colour ?? "none" });
    }
    const isFolded = node.is_folded || (node.children.length > 0 && !node.isOpen);
    const card = element(
      "div",
      {
        className: `card${node.is_leaf ? " leaf" : ""}${isFolded ? " folded" : ""}`,
        title: node.rule,
        tabIndex: 0,
        onclick: () => this.onPick(node),
        onkeydown: (event) => event.key === "Enter" && this.onPick(node),
        onmouseenter: () => this.onHover(node),
        onmouseleave: () => this.onHover(null),
      },
      element("b", { title: node.title }, node.title),
      ...node.lines.map((line) => element("div", {}, line)),
      bar,
      node.tag,
    );
    card.dataset.node = node.node;
    card.style.setProperty("--colour", node.colour);
    const answer = element("div", { className: "answer" }, element("span", { title: node.answer }, node.answer));
    const slot = element("div", { className: "slot" }, answer, card);
    if (this.foldLabel && node.children.length) {
      const toggle = () => {
        node.isOpen = !node.isOpen;
        this.draw();
      };
      const properties = { className: "fold", title: this.foldLabel, ariaExpanded: node.isOpen, onclick: toggle };
      slot.append(element("button", properties, node.isOpen ? "−" : "+"));
    }
    return slot;
  }

  // With null, the tree fits its frame.
  setZoom(zoom) {
    this.zoom = zoom;
    const room = parseFloat(getComputedStyle(this.frame).maxHeight) || Infinity;
    this.scale = zoom ?? Math.min(1, (this.frame.clientWidth - 2) / this.size.width, (room - 4) / this.size.height);
    this.canvas.style.zoom = this.scale;
  }

  mark(node) {
    this.marked = node;
    for (const card of this.canvas.querySelectorAll(".card")) {
      card.classList.toggle("marked", Number(card.dataset.node) === node);
    }
  }
}
