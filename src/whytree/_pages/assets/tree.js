// The tree view. It paints what `tree_data.py` has laid out, and lets people move about in it.
"use strict";

const TREE_MARGIN = 14;

// `badge` gives the text under a node that can be opened or folded, if it can.
function paintTree(svg, layout, nodes, badge) {
  const [edges, cards] = [shape("g"), new Map()];
  for (const [id, faceAt, labelAt, edge] of layout.places) {
    const node = nodes.get(id);
    const { width, height } = node.face;
    if (edge) edges.append(painted(edge), placed(node.label, labelAt));
    const card = placed(node.face, faceAt, { class: "card", "data-node": id });
    card.append(shape("rect", { class: "ring", x: -3, y: -3, width: width + 6, height: height + 6, rx: 11 }), shape("title", {}, node.rule));
    const text = badge(node);
    if (text) {
      const pill = shape("rect", { x: -22, y: -4, width: 44, height: 18, rx: 9 });
      card.append(shape("g", { class: "fold", transform: `translate(${width / 2} ${height})` }, pill, shape("text", { y: 9 }, text)));
    }
    cards.set(id, card);
  }
  const size = [layout.width + 2 * TREE_MARGIN, layout.height + 2 * TREE_MARGIN + 6];
  edges.setAttribute("aria-hidden", true);
  svg.setAttribute("viewBox", `${-TREE_MARGIN} ${-TREE_MARGIN} ${size.join(" ")}`);
  svg.replaceChildren(edges, ...cards.values());
  return { cards, size };
}

function linkedNodes(listed) {
  const nodes = new Map(listed.map((node) => [node.node, { ...node, children: [] }]));
  for (const node of nodes.values()) {
    const parent = nodes.get(node.parent);
    parent?.children.push(node.node);
    node.level = (parent?.level ?? 0) + 1;
  }
  return nodes;
}

class TreeView {
  static LEGIBLE = 0.85; // the least scale that it picks by itself
  static ZOOM_STEP = 1.25;

  // On a served page, `onSeek` brings a node that the tree's data lacks, and tells whether it exists.
  constructor({ onPick, onHover = () => {}, onSeek = null }) {
    const part = (name) => byId("tree").querySelector(name);
    Object.assign(this, { onPick, onHover, onSeek, frame: part(".frame"), svg: part("svg"), unfold: part(".unfold") });
    Object.assign(this, { key: null, zoom: null, picked: null, current: null, cards: new Map() });
    onPress(this.unfold, () => this.turnTo(this.key === "all" ? this.nodes.get(this.current).view : "all", this.current));
    onPress(part(".zoom-in"), () => this.zoomTo(this.scale * TreeView.ZOOM_STEP));
    onPress(part(".zoom-out"), () => this.zoomTo(this.scale / TreeView.ZOOM_STEP));
    onPress(part(".zoom-fit"), () => this.zoomTo(this.fittingScale()));
    part(".find").addEventListener("submit", (event) => {
      event.preventDefault();
      const [id, status] = [part(".find input").valueAsNumber, part(".find [role=status]")];
      status.textContent = this.nodes.has(id) || onSeek?.(id) ? "" : status.dataset.lacking;
      if (this.nodes.has(id)) this.pick(id);
    });
    this.svg.addEventListener("click", (event) => this.clicked(event));
    this.svg.addEventListener("keydown", (event) => this.pressed(event));
    this.svg.addEventListener("pointerover", (event) => onHover(this.idAt(event)));
    this.svg.addEventListener("pointerleave", () => onHover(null));
    this.frame.addEventListener("focusin", (event) => onHover(this.idAt(event)));
    this.frame.addEventListener("focusout", () => onHover(null));
    this.listenForPanning();
    new ResizeObserver(() => this.cards.has(this.current) && this.keeping(this.nearest(), () => this.resize())).observe(this.frame);
  }

  // Shows a tree, which may be a changed form of the last, so the place in it is kept.
  show({ nodes, views }) {
    Object.assign(this, { nodes: linkedNodes(nodes), views, top: nodes[0].node });
    this.current = this.nodes.get(this.opening)?.children[0] ?? (this.nodes.has(this.current) ? this.current : this.top);
    this.opening = null;
    const showsCurrent = views[this.key]?.places.some(([id]) => id === this.current);
    this.turnTo(showsCurrent ? this.key : this.nodes.get(this.current).view, this.current);
  }

  // The card `anchor` stays where it is on the screen, if it can.
  turnTo(key, anchor) {
    const hadFocus = this.svg.contains(document.activeElement);
    this.key = String(key);
    const shown = new Set(this.views[key].places.map(([id]) => id));
    const isOpen = (node) => shown.has(node.children[0]);
    const folds = (node) => node.node !== this.top && node.node in this.views && key !== "all";
    this.keeping(anchor, () => {
      const badge = (node) => (folds(node) || (node.isCut && this.onSeek)) && (isOpen(node) ? "−" : `+${node.leaves}`);
      Object.assign(this, paintTree(this.svg, this.views[key], this.nodes, badge));
      this.resize();
    });
    for (const [id, card] of this.cards) {
      const node = this.nodes.get(id);
      const roles = { role: "treeitem", "aria-label": node.spoken, "aria-level": node.level, tabindex: -1 };
      if (!node.isLeaf) roles["aria-expanded"] = isOpen(node);
      for (const [name, value] of Object.entries(roles)) card.setAttribute(name, value);
    }
    this.unfold.hidden = !("all" in this.views);
    this.unfold.textContent = this.unfold.dataset[key === "all" ? "fold" : "unfold"];
    this.markPicked(this.picked);
    this.moveTo(anchor, hadFocus);
  }

  // Makes a card the one that Tab comes to, and brings it into the frame.
  moveTo(id, takesFocus = true) {
    if (!this.cards.has(id)) this.turnTo(this.nodes.get(id).view, id);
    this.cards.get(this.current)?.setAttribute("tabindex", -1);
    this.current = id;
    const card = this.cards.get(id);
    card.setAttribute("tabindex", 0);
    const [box, frame] = [card.getBoundingClientRect(), this.visibleFrame()];
    if (box.left < frame.left || box.right > frame.right) this.frame.scrollLeft += (box.left + box.right - frame.left - frame.right) / 2;
    if (box.top < frame.top || box.bottom > frame.bottom) this.frame.scrollTop += (box.top + box.bottom - frame.top - frame.bottom) / 2;
    if (takesFocus) {
      card.focus({ preventScroll: true });
      card.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  }

  // The part of the frame that is on the screen, unless that is too little to be of use.
  visibleFrame() {
    const { left, right, top, bottom } = this.frame.getBoundingClientRect();
    const cut = { top: Math.max(top, 0), bottom: Math.min(bottom, innerHeight) };
    return { left, right, top, bottom, ...(cut.bottom - cut.top > 150 && cut) };
  }

  pick(id) {
    this.markPicked(id);
    this.onPick(id);
    this.reveal(id);
  }

  reveal(id) {
    if (this.scale < TreeView.LEGIBLE) this.zoomTo(null, id);
    if (narrow.matches) this.frame.scrollIntoView(); // which leaves room for the detail under it
    this.moveTo(id);
  }

  markPicked(picked) {
    this.picked = picked;
    for (const [id, card] of this.cards) card.setAttribute("aria-selected", id === picked);
  }

  // Marks the lowest card on the way to a node, which may itself be folded away.
  markLinked(id) {
    while (id !== null && !this.cards.has(id)) id = this.nodes.has(id) ? this.nodes.get(id).parent : id - 1;
    for (const [each, card] of this.cards) card.classList.toggle("linked", each === id);
  }

  toggle(id) {
    const node = this.nodes.get(id);
    if (!this.cards.get(id).querySelector(".fold")) return;
    if (node.isCut) return this.pick((this.opening = id)); // for which the server sends its branches
    const isOpening = !this.cards.has(node.children[0]);
    this.turnTo(isOpening ? id : node.view, id);
    if (isOpening) for (const each of [...node.children, id]) this.moveTo(each, each === id);
  }

  idAt(event) {
    const card = event.target.closest(".card");
    return card && Number(card.dataset.node);
  }

  clicked(event) {
    const id = this.idAt(event);
    if (id === null || this.wasDragged) return;
    if (event.target.closest(".fold")) this.toggle(id);
    else this.pick(id);
  }

  pressed(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const node = this.nodes.get(this.idAt(event));
    const level = [...this.cards.keys()].filter((id) => this.nodes.get(id).level === node.level);
    const go = (id) => this.nodes.has(id) && this.moveTo(id);
    const action = {
      ArrowUp: () => go(node.parent),
      ArrowDown: () => (node.isCut ? this.toggle(node.node) : go(node.children[0])),
      ArrowLeft: () => go(level[level.indexOf(node.node) - 1]),
      ArrowRight: () => go(level[level.indexOf(node.node) + 1]),
      Home: () => go(this.top),
      Enter: () => this.pick(node.node),
      " ": () => (event.target.querySelector(".fold") ? this.toggle(node.node) : this.pick(node.node)),
      "+": () => this.zoomTo(this.scale * TreeView.ZOOM_STEP, node.node),
      "=": () => this.zoomTo(this.scale * TreeView.ZOOM_STEP, node.node),
      "-": () => this.zoomTo(this.scale / TreeView.ZOOM_STEP, node.node),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  // Fingers and wheels scroll the frame by themselves.
  listenForPanning() {
    let last = null;
    this.frame.addEventListener("pointerdown", (event) => {
      this.wasDragged = false;
      last = event.pointerType === "mouse" && event.button === 0 ? event : null;
    });
    addEventListener("pointerup", () => (last = null));
    addEventListener("pointermove", (event) => {
      if (!last || last.target === this.frame) return; // on the frame itself, it may be a scroll bar
      const [x, y] = [last.clientX - event.clientX, last.clientY - event.clientY];
      if (!this.wasDragged && Math.hypot(x, y) < 5) return;
      this.frame.scrollBy(x, y);
      this.wasDragged = true;
      last = { target: last.target, clientX: event.clientX, clientY: event.clientY };
    });
    const zoomByWheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoomTo(this.scale * TreeView.ZOOM_STEP ** -Math.sign(event.deltaY), this.nearest([event.clientX, event.clientY]));
    };
    this.frame.addEventListener("wheel", zoomByWheel, { passive: false });
  }

  fittingScale() {
    const tallest = parseFloat(getComputedStyle(this.frame).maxHeight) || Infinity;
    return Math.min(1, (this.frame.offsetWidth - 4) / this.size[0], (tallest - 4) / this.size[1]);
  }

  resize() {
    this.scale = this.zoom ?? Math.max(this.fittingScale(), TreeView.LEGIBLE);
    this.svg.setAttribute("width", this.size[0] * this.scale);
    this.svg.setAttribute("height", this.size[1] * this.scale);
  }

  // With null, the tree fits its frame as far as it stays legible.
  zoomTo(zoom, anchor = this.nearest()) {
    this.frame.style.minHeight = zoom ? `${this.frame.offsetHeight}px` : ""; // so that the page holds still
    this.zoom = zoom && Math.min(Math.max(zoom, this.fittingScale()), 2.5);
    this.keeping(anchor, () => this.resize());
    if (!this.cards.has(anchor)) return;
    this.moveTo(anchor, this.svg.contains(document.activeElement));
    if (this.cards.get(anchor).getBoundingClientRect().top > innerHeight - 40) this.frame.scrollIntoView({ block: "nearest" });
  }

  // The card nearest to a point. With none, the current one if it is in the frame, or the middle one.
  nearest(point) {
    const frame = this.visibleFrame();
    const middle = ({ left, right, top, bottom }) => [(left + right) / 2, (top + bottom) / 2];
    const place = (id) => middle(this.cards.get(id).getBoundingClientRect());
    const [x, y] = place(this.current);
    if (!point && frame.left < x && x < frame.right && frame.top < y && y < frame.bottom) return this.current;
    point ??= middle(frame);
    const distances = new Map([...this.cards.keys()].map((id) => [id, Math.hypot(...place(id).map((at, i) => at - point[i]))]));
    return [...distances.keys()].reduce((a, b) => (distances.get(b) < distances.get(a) ? b : a));
  }

  // Zooming about a card, and not about a point, never ends in empty space.
  keeping(anchor, change) {
    const place = () => this.cards.get(anchor)?.getBoundingClientRect();
    const before = place();
    change();
    const after = place();
    if (before && after) this.frame.scrollBy((after.left + after.right - before.left - before.right) / 2, after.top - before.top);
  }
}
