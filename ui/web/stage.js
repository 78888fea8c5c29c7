// One slot of a view. It shows the frame for the controls' values, or says that it has none.
import { GraphView } from "./canvas.js";
import { IntervalView } from "./intervals.js";
import { Plot } from "./plot.js";
import { changed, element, hasMoved, payload, pick, valuesNow, watch } from "./store.js";

// Python has escaped every user's text in it.
class Html {
  constructor(root) {
    this.root = root;
  }

  show({ html }) {
    if (html !== this.html) this.root.innerHTML = this.html = html;
  }

  close() {}
}

// Each block keeps its element from frame to frame.
class Blocks {
  parts = [];

  constructor(root) {
    this.root = root;
  }

  show({ blocks, weights }, context) {
    const kept = this.parts.findIndex(({ kind }, index) => kind !== blocks[index]?.kind);
    if (kept >= 0) this.close(kept);
    blocks.forEach((block, index) => {
      const { root, part } = (this.parts[index] ??= this.add(block.kind));
      if (weights) root.style.flexGrow = weights[index];
      part.show(block, context);
    });
  }

  add(kind) {
    const root = this.root.appendChild(element("div", { className: `rcp-${kind}` }));
    return { kind, root, part: new KINDS[kind](root) };
  }

  close(from = 0) {
    for (const { root, part } of this.parts.splice(from)) {
      part.close();
      root.remove();
    }
  }
}

const KINDS = { html: Html, chart: Plot, graph: GraphView, intervals: IntervalView, row: Blocks, column: Blocks };

export class Stage {
  constructor(parent) {
    this.root = parent.appendChild(element("div", { className: "rcp-column" }));
    this.blocks = new Blocks(this.root);
    this.unwatch = watch(() => this.follow());
  }

  // `blocks` were drawn `at` some values. Without a `view`, they are all that there is.
  // `near` has the frames for one step of further controls.
  update(data) {
    Object.assign(this, { data, shown: data.blocks });
    this.root.classList.toggle("rcp-live", Boolean(data.view));
    changed();
  }

  follow() {
    const { view, near, slot, at, context, blocks: given } = this.data;
    const [nearFrames, now] = [near && payload(near.view, { patient: true }), valuesNow({ ...at, ...near?.at })];
    let blocks = given;
    if (near && hasMoved(near.at)) blocks = pick(nearFrames, now, slot);
    else if (hasMoved(at)) blocks = pick(payload(view), now, slot);
    this.root.ariaBusy = String(!blocks);
    this.root.toggleAttribute("data-near", Boolean(nearFrames));
    this.blocks.show({ blocks: this.preview() ?? (this.shown = blocks ?? this.shown) }, context);
    if (view) this.root.toggleAttribute("data-framed", Boolean(payload(view, { patient: true })));
  }

  // A slot about the selected node shows what the canvas knows of it, until the server says more.
  preview() {
    const { root, data } = this;
    const html = data.context.preview && GraphView.latest?.preview(data.context.preview);
    const isShown = typeof html === "string";
    if (isShown !== Boolean(root.style.minHeight)) root.style.minHeight = isShown ? `${root.offsetHeight}px` : ""; // so that nothing jumps
    return isShown ? [{ kind: "html", html }] : null;
  }

  close() {
    this.unwatch();
    this.blocks.close();
    this.root.remove();
  }
}
