// The graph view for a number: a node has an interval in place of a set, and may be an area on a map.
import { GraphView } from "./canvas.js";
import { AreaMap } from "./map.js";
import { paintRing } from "./painting.js";

const COLUMNS = 5; // of `Estimates` in estimates.py
const DIGITS = 4; // as `spell` in tasks/regression writes a number

function spell(number) {
  if (!Number.isFinite(number)) return Number.isNaN(number) ? "unknown" : number > 0 ? "∞" : "−∞";
  const isLarge = Math.abs(number) >= 10 ** (DIGITS - 1);
  return number.toLocaleString("en", isLarge ? { maximumFractionDigits: 0 } : { minimumSignificantDigits: DIGITS, maximumSignificantDigits: DIGITS });
}

export class IntervalView extends GraphView {
  constructor(root) {
    super(root);
    root.className = "rcp-graph";
    Object.assign(root.querySelector("[data-tool=sets]"), { textContent: "Names", title: "Zoom in until each node shows its name" });
  }

  draw() {
    const { outlines } = this.geometry;
    if (outlines !== this.outlines) {
      Object.assign(this, { outlines, map: outlines && new AreaMap(outlines), edgesAt: null });
      this.canvas.parentElement.classList.toggle("map", Boolean(outlines));
      this.recolour();
    }
    super.draw();
  }

  get hasHollowNodes() {
    return !this.map;
  }

  get layers() {
    return this.map ? super.layers.toReversed() : super.layers;
  }

  drawEdges(pen) {
    if (this.map) this.map.borders(pen, this.camera, this.paper);
    else super.drawEdges(pen);
  }

  drawNodes() {
    if (this.map) this.map.fill(this.nodeLayer, this.camera, (node) => this.looks[this.codes[node]].colour, this.paper);
    else super.drawNodes(null);
  }

  drawNames(labels, close) {
    const { camera, context, selected } = this;
    const first = [...(selected === null ? [] : [selected]), ...(context.examples ?? [])];
    if (this.map) this.map.outline(labels.pen, camera, first, labels.ink, 2.5);
    else for (const node of first) paintRing(labels.pen, camera.at(node), camera.radius + 4, labels.ink);
    for (const node of new Set([...first, ...(close ?? [])])) {
      if (!camera.sees(...camera.at(node))) continue;
      if (this.map && !first.includes(node)) labels.over(camera.at(node), this.nameOf(node), "transparent");
      else labels.beside(camera.at(node), this.nameOf(node), first.includes(node));
    }
  }

  drawLinks(pen, ink) {
    if (this.map) this.map.outline(pen, this.camera, this.neighbours(), ink, 1);
    else super.drawLinks(pen, ink);
  }

  drawRing() {}

  drawLegend() {
    super.drawLegend(false);
  }

  nodeAt(x, y) {
    return this.map ? this.map.areaAt(this.camera, x, y) : super.nodeAt(x, y);
  }

  facts(node) {
    const { members } = this;
    const step = members?.alphas.indexOf(this.frame.alpha) ?? -1;
    if (step < 0) return ["Interval: …"];
    for (const name of ["estimates", "values", "thresholds"]) this.load(name, members[name], Float64Array);
    const [prediction, low, high, down, up] = this.estimates.subarray(COLUMNS * node);
    const ends = [Math.min(low - this.thresholds[step] * down, prediction), Math.max(high + this.thresholds[step] * up, prediction)];
    return [`Prediction: ${spell(prediction)}`, `Interval: ${ends.map(spell).join(" to ")}`, `True value: ${spell(this.values[node])}`];
  }
}
