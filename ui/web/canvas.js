// The whole graph on a 2D canvas. A frame gives its colours, and the page's context all the rest.
import { Camera } from "./camera.js";
import { KEYS, listenToKeys, listenToPointers } from "./gestures.js";
import { FADED, GLYPHS, blank, paintBox, paintEdges, paintLinks, paintNodes, paintRing, unpack, withLegend } from "./painting.js";
import { Labels, SET_RADIUS, densestNodes, paintSet } from "./sets.js";
import { changed, element, payload, unpainted } from "./store.js";

const HIDDEN_LABEL = -2;
const ZOOM = 1.6;
const PIXELS_PER_SET = 2200; // nodes are drawn as their sets once each in sight has this much room
const MOST_CHIPS = 15; // as in chips.py
const TRAINED = { text: "Hollow: used for training, so not tested", colour: "#8593A3", shape: "ring" };
const MARKUP = `
  <div class="frame">
    <canvas tabindex="0" role="application" aria-label="The graph. Drag to pan, scroll to zoom, click a node. ${KEYS}"></canvas>
    <div class="tools">
      <button data-tool="in" title="Zoom in" aria-label="Zoom in">+</button>
      <button data-tool="out" title="Zoom out" aria-label="Zoom out">−</button>
      <button data-tool="fit" title="Show the whole graph">Fit</button>
      <button data-tool="sets" title="Zoom in until each node shows its set and its name">Sets</button>
      <button data-tool="box" title="Drag a box to measure a region (or hold Shift)" aria-pressed="false">Box</button>
      <button data-tool="save" title="Save this view as a picture">Save</button>
    </div>
    <div class="keys" aria-hidden="true">${KEYS}</div>
    <div class="tip" hidden></div>
  </div>
  <div class="legend"></div>
  <div class="about" role="status"></div>`;
// By graph, and outside any element, so that no rerun and no change of page can lose the zoom.
const cameras = new Map();

export class GraphView {
  static latest = null; // a page of the app has one
  texts = {};

  constructor(root) {
    root.innerHTML = MARKUP;
    for (const name of ["tip", "legend", "about"]) this[name] = root.querySelector(`.${name}`);
    this.canvas = root.querySelector("canvas");
    this.boxTool = root.querySelector("[data-tool=box]");
    this.edgeLayer = element("canvas");
    this.nodeLayer = element("canvas");
    this.nameLayer = element("canvas");
    this.resizes = new ResizeObserver(([{ contentRect }]) => {
      this.size = [Math.round(contentRect.width), Math.round(contentRect.height)];
      this.redraw();
    });
    this.resizes.observe(this.canvas);
    for (const button of root.querySelectorAll("button")) button.onclick = () => this.ready && this.use(button.dataset.tool);
    listenToPointers(this);
    listenToKeys(this);
    this.listeners = new AbortController();
    const choose = ({ target }) => this.ready && target.dataset?.node && this.select(Number(target.dataset.node));
    document.addEventListener("click", choose, { signal: this.listeners.signal }); // a node's name, anywhere on the page
    unpainted.add(this);
    GraphView.latest = this.canvas.view = this; // lets tests and scripts find a node on the screen
  }

  redraw = changed;

  close() {
    this.resizes.disconnect();
    this.listeners.abort();
    if (GraphView.latest === this) GraphView.latest = null;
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
    const before = this.selected;
    if (other || !context.line.unheard) Object.assign(this, { selected: context.selected, box: context.box });
    if (this.selected !== before) changed(); // for the slots that preview it
    if (other) this.edgesAt = null;
    this.boxTool.hidden = !context.measures;
    this.about.classList.toggle("unseen", !context.describes);
    this.load("labels", context.labels, Int16Array);
    const news = [this.load("codes", frame.codes, Uint16Array), this.load("lit", frame.lit, Uint8Array)];
    news.push(this.load("parts", context.parts, Uint8Array), frame.legend !== this.texts.legend);
    if (other || news.includes(true)) this.recolour();
    this.geometry = payload(context.geometry);
    const members = payload(context.members[frame.score], { patient: !context.examples });
    this.likeliest = context.likeliest && payload(context.likeliest, { patient: true });
    if (members !== this.members || frame.alpha !== this.alpha) this.namesAt = null;
    Object.assign(this, { members, alpha: frame.alpha });
    this.ready = Boolean(this.geometry && this.size?.[0]);
    if (this.ready) this.draw();
    else if (this.size) blank(this.canvas, ...this.size);
  }

  recolour() {
    this.looks = JSON.parse((this.texts.legend = this.frame.legend));
    this.entries = this.looks
      .filter((entry) => entry.count)
      .map((entry) => ({ ...entry, text: `${entry.label} (${entry.count.toLocaleString("en")})` }));
    if (this.hasHollowNodes && this.parts.some((part) => part < this.context.trainingParts)) this.entries.push(TRAINED);
    this.nodesAt = this.legendOf = this.centres = null;
  }

  get hasHollowNodes() {
    return true;
  }

  // From the bottom up.
  get layers() {
    return [this.edgeLayer, this.nodeLayer];
  }

  draw() {
    const { camera, size, selected } = this;
    this.load("positions", this.geometry.positions, Float32Array);
    this.load("edges", this.geometry.edges, Uint32Array);
    camera.project(this.positions, ...size);
    if (selected !== null && selected !== camera.followed) camera.bringIntoView(selected);
    camera.followed = selected;
    camera.project(this.positions, ...size);
    const { color: ink, backgroundColor: paper, fontFamily } = getComputedStyle(this.canvas);
    if (paper !== this.paper) Object.assign(this, { paper, edgesAt: null, nodesAt: null });
    const [close, namesAt] = [this.closeUp(), [camera.state, ink, selected, this.context.examples].join()];
    if (this.edgesAt !== camera.state) this.drawEdges(blank(this.edgeLayer, ...size));
    if (this.nodesAt !== camera.state) this.drawNodes(close);
    if (this.namesAt !== namesAt || this.nodesAt !== camera.state) {
      this.drawNames(new Labels(blank(this.nameLayer, ...size), size, ink, paper, fontFamily), close);
    }
    Object.assign(this, { edgesAt: camera.state, nodesAt: camera.state, namesAt });
    const [pen, box] = [blank(this.canvas, ...size), this.draft ?? this.box];
    for (const layer of this.layers) pen.drawImage(layer, 0, 0, ...size);
    if (selected !== null) this.drawLinks(pen, ink);
    pen.drawImage(this.nameLayer, 0, 0, ...size);
    if (selected !== null) this.drawRing(pen, ink);
    if (box) paintBox(pen, camera.toPixels(box), ink);
    this.drawLegend(Boolean(close));
    const about = selected === null ? "" : this.describe(selected);
    if (about !== this.described) this.about.innerHTML = this.described = about;
    if (!this.tip.hidden) this.hover(...this.pointer);
    // With the whole graph in sight there is nowhere to pan to, so a swipe scrolls the page.
    this.canvas.style.touchAction = camera.zoom > 1 || this.boxing() ? "none" : "pan-y";
    unpainted.delete(this);
    Object.assign(this.canvas.dataset, { drawn: this.frame.alpha, sets: close?.length ?? 0 });
  }

  // The nodes to draw as their sets, or null while too many are in sight.
  closeUp(room = PIXELS_PER_SET) {
    const { camera, size } = this;
    return camera.zoom > 1.5 ? camera.inSight(this.lit, (size[0] * size[1]) / room, SET_RADIUS) : null;
  }

  // Sets with their nodes' names. From afar only a few have one, and each class names its region.
  drawNames(labels, close) {
    const { camera, context, selected } = this;
    const first = [...(selected === null ? [] : [selected]), ...(context.examples ?? [])];
    const nodes = [...new Set([...first, ...(close ?? [])])].filter((node) => camera.sees(...camera.at(node), SET_RADIUS));
    for (const node of nodes.toReversed()) paintSet(labels, camera.at(node), this.setOf(node));
    for (const node of nodes) {
      const look = this.looks[this.codes[node]];
      labels.beside(camera.at(node), this.nameOf(node), first.includes(node), look.beside && look);
    }
    if (close) return;
    this.centres ??= densestNodes(this.positions, this.codes, this.lit, this.looks);
    for (const { node, look } of this.centres) labels.over(camera.at(node), look.label, look.colour);
  }

  drawLegend(close) {
    if (this.legendOf === close) return;
    this.legendOf = close;
    const { classes, bare } = this.context;
    const chipOf = (label, ...more) => element("span", {}, element("span", { innerHTML: classes[label].chip }), ...more);
    const item = (entry) => ("class" in entry ? chipOf(entry.class, ` ${entry.count.toLocaleString("en")}`) : legendItem(entry));
    const slices = ["Each slice is a class in the node's set:", ...classes.map((_, label) => chipOf(label))];
    const marks = this.entries.filter((entry) => entry.beside).map(legendItem);
    this.legend.replaceChildren(...(close ? [...marks, ...slices] : bare ? [] : this.entries.map(item)));
  }

  drawEdges(pen) {
    paintEdges(pen, this.camera, this.edges);
  }

  drawLinks(pen, ink) {
    paintLinks(pen, this.camera, this.selected, this.neighbours(), ink);
  }

  drawRing(pen, ink) {
    paintRing(pen, this.camera.at(this.selected), SET_RADIUS + 3, ink);
  }

  drawNodes(close) {
    const pen = blank(this.nodeLayer, ...this.size);
    const faded = [];
    const groups = this.looks.map(() => ({ trained: [], others: [] }));
    this.codes.forEach((code, node) => {
      const { trained, others } = groups[code];
      (!this.lit[node] ? faded : this.parts[node] < this.context.trainingParts ? trained : others).push(node);
    });
    paintNodes(pen, this.camera, faded, FADED, "dot");
    if (close) return;
    this.looks.forEach(({ colour, shape }, code) => {
      paintNodes(pen, this.camera, groups[code].trained, colour, "ring");
      paintNodes(pen, this.camera, groups[code].others, colour, shape);
    });
  }

  // Those that the drawn edges show, until the server names them all.
  neighbours() {
    const { selected, context, edges } = this;
    return (selected === context.selected && context.neighbours) || edges.filter((_, end) => edges[end ^ 1] === selected);
  }

  use(tool) {
    const { camera, selected } = this;
    const held = selected !== null && camera.sees(...camera.at(selected)) ? camera.at(selected) : [];
    const tools = {
      in: () => camera.zoomBy(ZOOM, ...held),
      out: () => camera.zoomBy(1 / ZOOM, ...held),
      fit: () => camera.fit(),
      sets: () => this.zoomToSets(),
      box: () => (this.boxTool.ariaPressed = String(!this.boxing())),
      save: () => this.save(),
    };
    tools[tool]();
    this.redraw();
  }

  // Around the selected node or the one in the middle, and far enough to leave room for the names.
  zoomToSets() {
    const { camera, positions, size } = this;
    const middle = size.map((side) => side / 2);
    const node = this.selected ?? camera.nearest(...middle, this.lit, Infinity);
    if (node === null) return;
    camera.panBy(...camera.at(node).map((at, axis) => middle[axis] - at));
    camera.project(positions, ...size);
    for (let step = 0; step < 20 && !this.closeUp(3 * PIXELS_PER_SET); step++) {
      camera.zoomBy(1.3);
      camera.project(positions, ...size);
    }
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

  nameOf(node) {
    return (this.geometry.names ?? this.geometry.ids)[node];
  }

  titleOf(node, tag) {
    const name = this.nameOf(node);
    return element(tag, {}, /^\d+$/.test(name) ? `Node ${name}` : name).outerHTML;
  }

  // As HTML. Python has escaped the chips.
  describe(node) {
    const lines = [`${this.titleOf(node, "b")} (${this.context.partNames[this.parts[node]]})`, ...this.facts(node)];
    return lines.map((line) => `<div>${line}</div>`).join(" ");
  }

  // The "title", the "bars" or "nothing" of the selected node, unless that is the one `drawn`.
  preview([part, drawn]) {
    const { selected } = this;
    if (!this.ready || selected === null || selected === drawn) return undefined;
    if (part === "title") return this.titleOf(selected, "h3") + this.facts(selected).map((fact) => `<p>${fact}</p>`).join("");
    const set = this.setOf(selected);
    return part === "bars" && set ? probabilityBars(this.likeliestOf(selected), set) : "";
  }

  // A node's few likeliest classes, each with its probability, if the page has sent for them.
  likeliestOf(node) {
    const { likeliest } = this;
    if (!likeliest) return [];
    for (const name of ["ranking", "thousandths"]) this.load(name, likeliest[name], Uint16Array);
    const places = Array.from({ length: likeliest.count }, (_, place) => node * likeliest.count + place);
    return places.map((at) => [this.context.classes[this.ranking[at]], this.thousandths[at] / 1000]);
  }

  facts(node) {
    const [members, label] = [this.setOf(node), this.labels[node]];
    const likeliest = this.likeliestOf(node).map(([one]) => one);
    const set = members && [...new Set([...likeliest, ...members])].filter((one) => members.includes(one));
    const chips = set?.slice(0, MOST_CHIPS).map(({ chip }) => chip).join(" ") ?? "…";
    const truth = label === HIDDEN_LABEL ? "not revealed" : (this.context.classes[label]?.chip ?? "unknown");
    return [`<strong>Set:</strong> <span class="rcp-set">${chips || "<i>empty set</i>"}${set?.length > MOST_CHIPS ? " …" : ""}</span>`, `<strong>True class:</strong> ${truth}`];
  }

  // A set is a larger target than a dot.
  nodeAt(x, y) {
    const { camera, context, lit } = this;
    const example = context.examples?.find((node) => Math.hypot(camera.at(node)[0] - x, camera.at(node)[1] - y) <= SET_RADIUS);
    return example ?? camera.nearest(x, y, lit, this.closeUp() ? SET_RADIUS + 3 : camera.radius + 5);
  }

  hover(x, y) {
    const node = this.ready ? this.nodeAt(x, y) : null;
    this.pointer = [x, y];
    this.tip.hidden = node === null;
    this.canvas.style.cursor = this.boxing() ? "crosshair" : node === null ? "" : "pointer";
    if (node === null) return;
    this.tip.innerHTML = this.describe(node);
    const { width, height } = this.camera;
    this.tip.style.left = `${Math.max(0, Math.min(x + 14, width - this.tip.offsetWidth))}px`;
    this.tip.style.top = `${y > height / 2 ? y - 14 - this.tip.offsetHeight : y + 14}px`;
  }

  save() {
    element("a", { href: withLegend(this.canvas, this.entries).toDataURL("image/png"), download: "graph.png" }).click();
  }
}

// As bars.py draws them, with an empty line where it gives a reason.
function probabilityBars(classes, set) {
  const rows = classes.map(([one, probability]) => {
    const [isIn, share] = [set.includes(one), `${(100 * probability).toFixed(1)}%`];
    const bar = `<span class="rcp-bar" style="--hue:${one.colour}"><i class="now" style="--at:${share}"></i></span>`;
    return `<div role="listitem" data-in="${Number(isIn)}">${one.chip} ${bar}<span>${share}</span> <b>${isIn ? "in" : "out"}</b> <small>&nbsp;</small></div>`;
  });
  return `<div class="rcp-bars" role="list">${rows.join("")}</div>`;
}

function legendItem({ text, colour, shape }) {
  return element("span", {}, element("b", { style: `color: ${colour}` }, GLYPHS[shape]), text);
}
