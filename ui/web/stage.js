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
  update(data) {
    this.data = data;
    this.root.classList.toggle("rcp-live", Boolean(data.view));
    changed();
  }

  follow() {
    const { view, slot, at, context, blocks: given } = this.data;
    const moved = hasMoved(at);
    const blocks = moved ? pick(payload(view), valuesNow(at), slot) : given;
    this.root.ariaBusy = String(!blocks);
    this.blocks.show({ blocks: blocks ?? given }, context);
    if (view) this.root.toggleAttribute("data-framed", Boolean(payload(view, { patient: true })));
  }

  close() {
    this.unwatch();
    this.blocks.close();
    this.root.remove();
  }
}
