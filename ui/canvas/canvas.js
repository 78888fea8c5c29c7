// The graph's view and its pointer. It lives between Streamlit's reruns, so zoom is never lost.
const CLICK_SLACK = 4;
const HIDDEN_LABEL = -2;
const TRAINED = { text: "Set aside for training: not in any coverage", colour: "#8593A3", shape: "ring" };
const views = new WeakMap();

const unpack = (text, Kind) => {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Kind(bytes.buffer);
};

class GraphView {
  constructor(root) {
    this.canvas = root.querySelector("canvas");
    this.tip = root.querySelector(".tip");
    this.legend = root.querySelector(".legend");
    this.boxTool = root.querySelector("[data-tool=box]");
    this.edgeLayer = document.createElement("canvas");
    this.nodeLayer = document.createElement("canvas");
    this.redraw = () => (this.frame ??= requestAnimationFrame(() => this.draw()));
    this.resizes = new ResizeObserver(this.redraw);
    this.resizes.observe(this.canvas);
    window.addEventListener("rcp-geometry", this.redraw);
    this.listen(root);
    this.canvas.view = this; // lets tests and scripts find a node on the screen
  }

  close() {
    this.resizes.disconnect();
    window.removeEventListener("rcp-geometry", this.redraw);
  }

  update(data, send) {
    if (data.graph !== this.data?.graph) this.camera = new Camera();
    this.follow ||= data.selected !== null && data.selected !== this.selected;
    this.recolour ||= ["codes", "lit", "parts"].some((key) => data[key] !== this.data?.[key]);
    this.recolour ||= JSON.stringify(data.legend) !== JSON.stringify(this.data.legend);
    Object.assign(this, { data, send, selected: data.selected, box: data.box });
    this.codes = unpack(data.codes, Uint16Array);
    this.labels = unpack(data.labels, Int16Array);
    for (const key of ["sets", "parts", "lit"]) this[key] = unpack(data[key], Uint8Array);
    this.entries = data.legend
      .filter((entry) => entry.count)
      .map((entry) => ({ ...entry, text: `${entry.label} (${entry.count.toLocaleString("en")})` }));
    if (this.parts.some((part) => part < data.trainingParts)) this.entries.push(TRAINED);
    this.legend.replaceChildren(...this.entries.map(legendItem));
    this.tip.hidden = true;
    this.redraw();
  }

  draw() {
    this.frame = null;
    this.geometry = window.rcpGeometry?.key === this.data.graph ? window.rcpGeometry : null;
    const { camera, data, geometry } = this;
    const size = [this.canvas.clientWidth, this.canvas.clientHeight];
    const pen = blank(this.canvas, ...size);
    if (!geometry || !size[0]) return;
    let moved = camera.project(geometry.positions, ...size);
    if (this.follow && this.selected !== null) {
      camera.bringIntoView(this.selected);
      moved = camera.project(geometry.positions, ...size) || moved;
    }
    if (moved) paintEdges(blank(this.edgeLayer, ...size), camera, geometry.edges);
    if (moved || this.recolour) this.drawNodes(blank(this.nodeLayer, ...size));
    this.follow = this.recolour = false;
    for (const layer of [this.edgeLayer, this.nodeLayer]) pen.drawImage(layer, 0, 0, ...size);
    const ink = getComputedStyle(this.canvas).color;
    const neighbours = this.selected === data.selected ? data.neighbours : [];
    if (this.selected !== null) paintSelection(pen, camera, this.selected, neighbours, ink);
    if (this.box) paintBox(pen, camera.toPixels(this.box), ink);
    this.painted = data;
    this.canvas.dataset.drawn = "";
  }

  drawNodes(pen) {
    const faded = [];
    const groups = this.data.legend.map(() => ({ trained: [], others: [] }));
    this.codes.forEach((code, node) => {
      const kind = this.parts[node] < this.data.trainingParts ? "trained" : "others";
      (this.lit[node] ? groups[code][kind] : faded).push(node);
    });
    paintNodes(pen, this.camera, faded, FADED, "dot");
    this.data.legend.forEach(({ colour, shape }, code) => {
      paintNodes(pen, this.camera, groups[code].trained, colour, "ring");
      paintNodes(pen, this.camera, groups[code].others, colour, shape);
    });
  }

  listen(root) {
    const tools = {
      in: () => this.camera.zoomBy(1.6),
      out: () => this.camera.zoomBy(1 / 1.6),
      fit: () => (this.camera = new Camera()),
      box: () => (this.boxTool.ariaPressed = String(this.boxTool.ariaPressed !== "true")),
      save: () => this.save(),
    };
    for (const button of root.querySelectorAll("button")) {
      button.onclick = () => {
        tools[button.dataset.tool]();
        this.redraw();
      };
    }
    this.canvas.onwheel = (event) => {
      event.preventDefault();
      this.camera.zoomBy(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
      this.redraw();
    };
    this.canvas.onpointerdown = (event) => {
      if (!this.camera.points) return;
      this.canvas.setPointerCapture(event.pointerId);
      const boxing = event.shiftKey || this.boxTool.ariaPressed === "true";
      this.drag = { from: [event.offsetX, event.offsetY], pan: this.camera.pan, boxing, moved: false };
    };
    this.canvas.onpointermove = (event) =>
      this.drag ? this.dragTo(event.offsetX, event.offsetY) : this.hover(event.offsetX, event.offsetY);
    this.canvas.onpointerup = (event) => this.drag && this.release(event.offsetX, event.offsetY);
    this.canvas.onpointercancel = () => (this.drag = null);
    this.canvas.onpointerleave = () => (this.tip.hidden = true);
  }

  dragTo(x, y) {
    const [left, top] = this.drag.from;
    this.drag.moved ||= Math.hypot(x - left, y - top) > CLICK_SLACK;
    if (!this.drag.moved) return;
    this.tip.hidden = true;
    const corners = [Math.min(x, left), Math.min(y, top), Math.max(x, left), Math.max(y, top)];
    if (this.drag.boxing) this.box = this.camera.toUnits(corners);
    else this.camera.pan = [this.drag.pan[0] + x - left, this.drag.pan[1] + y - top];
    this.redraw();
  }

  release(x, y) {
    const { moved, boxing } = this.drag;
    this.drag = null;
    if (moved && boxing) {
      this.boxTool.ariaPressed = "false";
      this.send("boxed", { corners: this.box.map((side) => side.toFixed(4)).join() });
    }
    const node = moved ? null : this.camera.nearest(x, y, this.lit);
    if (node === null) return;
    this.selected = node;
    this.redraw();
    this.send("picked", { id: this.geometry.ids[node] });
  }

  hover(x, y) {
    const node = this.geometry ? this.camera.nearest(x, y, this.lit) : null;
    this.tip.hidden = node === null;
    this.canvas.style.cursor = this.boxTool.ariaPressed === "true" ? "crosshair" : node === null ? "" : "pointer";
    if (node === null) return;
    const { classes, partNames } = this.data;
    const set = classes.filter((_, label) => {
      const bit = node * classes.length + label;
      return this.sets[bit >> 3] & (128 >> (bit & 7));
    });
    this.tip.textContent = [
      `Node ${this.geometry.ids[node]} (${partNames[this.parts[node]]})`,
      `Set: {${set.slice(0, 12).join(", ")}${set.length > 12 ? ", …" : ""}}`,
      `True class: ${this.labels[node] === HIDDEN_LABEL ? "not revealed" : (classes[this.labels[node]] ?? "unknown")}`,
    ].join("\n");
    const { width, height } = this.camera;
    this.tip.style.left = `${Math.max(0, Math.min(x + 14, width - this.tip.offsetWidth))}px`;
    this.tip.style.top = `${y > height / 2 ? y - 14 - this.tip.offsetHeight : y + 14}px`;
  }

  save() {
    const link = document.createElement("a");
    link.href = withLegend(this.canvas, this.entries).toDataURL("image/png");
    link.download = "graph.png";
    link.click();
  }
}

function legendItem({ text, colour, shape }) {
  const item = document.createElement("span");
  const glyph = document.createElement("b");
  glyph.textContent = GLYPHS[shape];
  glyph.style.color = colour;
  item.append(glyph, text);
  return item;
}

export default function ({ data, parentElement, setTriggerValue }) {
  if (!views.has(parentElement)) views.set(parentElement, new GraphView(parentElement));
  const view = views.get(parentElement);
  view.update(data, setTriggerValue);
  return () => {
    view.close();
    views.delete(parentElement);
  };
}
