// The whole graph on a 2D canvas. A frame gives its colours, and the page's context all the rest.
import { Camera } from "./camera.js";
import { KEYS, listenToKeys, listenToPointers } from "./gestures.js";
import { FADED, GLYPHS, blank, paintBox, paintEdges, paintNodes, paintSelection, withLegend } from "./painting.js";
import { changed, element, payload, unpainted } from "./store.js";

const HIDDEN_LABEL = -2;
const ZOOM = 1.6;
const TRAINED = { text: "Set aside for training: not in any coverage", colour: "#8593A3", shape: "ring" };
const MARKUP = `
  <div class="frame">
    <canvas tabindex="0" role="application" aria-label="The graph. Drag to pan, scroll to zoom, click a node. ${KEYS}"></canvas>
    <div class="tools">
      <button data-tool="in" title="Zoom in" aria-label="Zoom in">+</button>
      <button data-tool="out" title="Zoom out" aria-label="Zoom out">−</button>
      <button data-tool="fit" title="Show the whole graph">Fit</button>
      <button data-tool="box" title="Drag a box to measure a region (or hold Shift)" aria-pressed="false">Box</button>
      <button data-tool="save" title="Save this view as a picture">PNG</button>
    </div>
    <div class="keys" aria-hidden="true">${KEYS}</div>
    <div class="tip" hidden></div>
  </div>
  <div class="legend"></div>
  <div class="about" role="status"></div>`;
// By graph, and outside any element, so that no rerun and no change of page can lose the zoom.
const cameras = new Map();

function unpack(text, Kind) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Kind(bytes.buffer);
}

export class GraphView {
  texts = {};

  constructor(root) {
    root.innerHTML = MARKUP;
    for (const name of ["tip", "legend", "about"]) this[name] = root.querySelector(`.${name}`);
    this.canvas = root.querySelector("canvas");
    this.boxTool = root.querySelector("[data-tool=box]");
    this.edgeLayer = element("canvas");
    this.nodeLayer = element("canvas");
    this.resizes = new ResizeObserver(([{ contentRect }]) => {
      this.size = [Math.round(contentRect.width), Math.round(contentRect.height)];
      this.redraw();
    });
    this.resizes.observe(this.canvas);
    for (const button of root.querySelectorAll("button")) button.onclick = () => this.ready && this.use(button.dataset.tool);
    listenToPointers(this);
    listenToKeys(this);
    unpainted.add(this);
    this.canvas.view = this; // lets tests and scripts find a node on the screen
  }

  redraw = changed;

  close() {
    this.resizes.disconnect();
    unpainted.delete(this);
  }

  // Returns whether it differs from before.
  load(name, text, Kind) {
    if (text === this.texts[name]) return false;
    this[name] = unpack((this.texts[name] = text), Kind);
    return true;
  }

  show(frame, context) {
    const other = context.graph !== this.context?.graph;
    if (!cameras.has(context.graph)) cameras.set(context.graph, new Camera());
    Object.assign(this, { frame, context, camera: cameras.get(context.graph) });
    // What was just picked here stands until the server has heard of it.
    if (other || !context.line.unheard) Object.assign(this, { selected: context.selected, box: context.box });
    if (other) this.edgesAt = null;
    this.boxTool.hidden = !context.measures;
    this.load("labels", context.labels, Int16Array);
    const news = [this.load("codes", frame.codes, Uint16Array), this.load("lit", frame.lit, Uint8Array)];
    news.push(this.load("parts", context.parts, Uint8Array), frame.legend !== this.texts.legend);
    if (other || news.includes(true)) this.recolour();
    this.geometry = payload(context.geometry);
    this.members = payload(context.members, { patient: true });
    this.ready = Boolean(this.geometry && this.size?.[0]);
    if (this.ready) this.draw();
    else if (this.size) blank(this.canvas, ...this.size);
  }

  recolour() {
    this.looks = JSON.parse((this.texts.legend = this.frame.legend));
    this.entries = this.looks
      .filter((entry) => entry.count)
      .map((entry) => ({ ...entry, text: `${entry.label} (${entry.count.toLocaleString("en")})` }));
    if (this.parts.some((part) => part < this.context.trainingParts)) this.entries.push(TRAINED);
    this.legend.replaceChildren(...this.entries.map(legendItem));
    this.nodesAt = null;
  }

  draw() {
    const { camera, size, selected } = this;
    this.load("positions", this.geometry.positions, Float32Array);
    this.load("edges", this.geometry.edges, Uint32Array);
    camera.project(this.positions, ...size);
    if (selected !== null && selected !== camera.followed) camera.bringIntoView(selected);
    camera.followed = selected;
    camera.project(this.positions, ...size);
    if (this.edgesAt !== camera.state) paintEdges(blank(this.edgeLayer, ...size), camera, this.edges);
    if (this.nodesAt !== camera.state) this.drawNodes(blank(this.nodeLayer, ...size));
    this.edgesAt = this.nodesAt = camera.state;
    const pen = blank(this.canvas, ...size);
    for (const layer of [this.edgeLayer, this.nodeLayer]) pen.drawImage(layer, 0, 0, ...size);
    const [ink, box] = [getComputedStyle(this.canvas).color, this.draft ?? this.box];
    if (selected !== null) paintSelection(pen, camera, selected, this.neighbours(), ink);
    if (box) paintBox(pen, camera.toPixels(box), ink);
    const about = selected === null ? "" : this.describe(selected);
    if (about !== this.about.textContent) this.about.textContent = about;
    if (!this.tip.hidden) this.hover(...this.pointer);
    unpainted.delete(this);
    this.canvas.dataset.drawn = this.frame.alpha;
  }

  drawNodes(pen) {
    const faded = [];
    const groups = this.looks.map(() => ({ trained: [], others: [] }));
    this.codes.forEach((code, node) => {
      const { trained, others } = groups[code];
      (!this.lit[node] ? faded : this.parts[node] < this.context.trainingParts ? trained : others).push(node);
    });
    paintNodes(pen, this.camera, faded, FADED, "dot");
    this.looks.forEach(({ colour, shape }, code) => {
      paintNodes(pen, this.camera, groups[code].trained, colour, "ring");
      paintNodes(pen, this.camera, groups[code].others, colour, shape);
    });
  }

  // Those that the drawn edges show, until the server names them all.
  neighbours() {
    const { selected, context, edges } = this;
    return selected === context.selected ? context.neighbours : edges.filter((_, end) => edges[end ^ 1] === selected);
  }

  use(tool) {
    const { camera, selected } = this;
    const held = selected !== null && camera.sees(...camera.at(selected)) ? camera.at(selected) : [];
    const tools = {
      in: () => camera.zoomBy(ZOOM, ...held),
      out: () => camera.zoomBy(1 / ZOOM, ...held),
      fit: () => camera.fit(),
      box: () => (this.boxTool.ariaPressed = String(!this.boxing())),
      save: () => this.save(),
    };
    tools[tool]();
    this.redraw();
  }

  boxing(byKey = false) {
    return this.context.measures && (byKey || this.boxTool.ariaPressed === "true");
  }

  keepBox() {
    [this.box, this.draft, this.boxTool.ariaPressed] = [this.draft, null, "false"];
    this.context.line.say({ box: this.box.map((side) => side.toFixed(4)).join() });
  }

  select(node) {
    if (node === null) return;
    this.selected = node;
    this.context.line.say({ node: this.geometry.ids[node] });
    this.redraw();
  }

  // The classes in a node's set, or undefined while they are on their way.
  setOf(node) {
    const { members } = this;
    const step = members?.alphas.indexOf(this.frame.alpha) ?? -1;
    if (step < 0) return undefined;
    this.load("stays", members.stays, Uint8Array);
    const { classes } = this.context;
    return classes.filter((_, label) => this.stays[node * classes.length + label] > step);
  }

  describe(node) {
    const { classes, partNames } = this.context;
    const [set, label] = [this.setOf(node), this.labels[node]];
    return [
      `Node ${this.geometry.ids[node]} (${partNames[this.parts[node]]})`,
      `Set: ${set ? `{${set.slice(0, 12).join(", ")}${set.length > 12 ? ", …" : ""}}` : "…"}`,
      `True class: ${label === HIDDEN_LABEL ? "not revealed" : (classes[label] ?? "unknown")}`,
    ].join("\n");
  }

  hover(x, y) {
    const node = this.ready ? this.camera.nearest(x, y, this.lit) : null;
    this.pointer = [x, y];
    this.tip.hidden = node === null;
    this.canvas.style.cursor = this.boxing() ? "crosshair" : node === null ? "" : "pointer";
    if (node === null) return;
    this.tip.textContent = this.describe(node);
    const { width, height } = this.camera;
    this.tip.style.left = `${Math.max(0, Math.min(x + 14, width - this.tip.offsetWidth))}px`;
    this.tip.style.top = `${y > height / 2 ? y - 14 - this.tip.offsetHeight : y + 14}px`;
  }

  save() {
    element("a", { href: withLegend(this.canvas, this.entries).toDataURL("image/png"), download: "graph.png" }).click();
  }
}

function legendItem({ text, colour, shape }) {
  return element("span", {}, element("b", { style: `color: ${colour}` }, GLYPHS[shape]), text);
}
