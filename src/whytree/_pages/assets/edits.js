// The workbench's state. The address holds it, so that a reload or a restart loses nothing.
"use strict";

const { firstTree, fileVersion, foreignEdits } = byId("edits").dataset;

class Edits {
  constructor() {
    this.start = firstTree; // trees are known by their fingerprints
    this.list = []; // each with the tree that it `gives`
    this.made = 0; // how many are in force
    this.view = { node: 0, column: null, positive: null };
    this.file = { tree: firstTree, version: fileVersion }; // what this tab last saved
  }

  // The server may have been started on the saved tree, which has some of the edits already.
  // Its tree may also be another altogether, where the same numbers mean other nodes.
  static fromAddress() {
    const edits = new Edits();
    let nSaved = -1;
    try {
      Object.assign(edits, JSON.parse(decodeURIComponent(location.hash.slice(1)) || "{}"));
      if (edits.list.length === 0 && edits.start !== firstTree) return new Edits();
      nSaved = [edits.start, ...edits.list.map(({ gives }) => gives)].indexOf(firstTree);
    } catch {
      // An address that was cut short is refused below.
    }
    if (nSaved < 0) throw new Trouble("refused", foreignEdits);
    return edits.with({ start: firstTree, list: edits.list.slice(nSaved), made: Math.max(edits.made - nSaved, 0) });
  }

  with(changes) {
    return Object.assign(new Edits(), this, changes);
  }

  viewing(changes) {
    return this.with({ view: { ...this.view, ...changes } });
  }

  adding(edit) {
    return this.with({ list: [...this.list.slice(0, this.made), edit], made: this.made + 1 });
  }

  get last() {
    return this.list[this.made - 1];
  }

  get tree() {
    return this.last?.gives ?? this.start;
  }

  get isSaved() {
    return this.tree === this.file.tree;
  }

  get question() {
    return { edits: this.list.slice(0, this.made).map(({ gives, ...edit }) => edit) };
  }

  // `isStep` makes it a step of the browser's Back.
  toAddress(isStep) {
    history[isStep ? "pushState" : "replaceState"](null, "", `#${encodeURIComponent(JSON.stringify(this))}`);
  }
}
