// Draws the graph. The view lives here, between Streamlit's reruns, so zoom is never lost.
const MARGIN = 14;
const CLICK_SLACK = 4;
const GLYPHS = { dot: "●", cross: "✕" };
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
    this.edgeLayer = document.createElement("canvas");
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
    if (data.graph !== this.data?.graph) this.fit();
    Object.assign(this, { data, send, selected: data.selected });
    this.codes = unpack(data.codes, Uint16Array);
    this.labels = unpack(data.labels, Int16Array);
    this.sets = unpack(data.sets, Uint8Array);
    this.parts = unpack(data.parts, Uint8Array);
    this.legend.replaceChildren(...data.legend.filter((entry) => entry.count).map(legendItem));
    this.tip.hidden = true;
    this.redraw();
  }

  // The camera: `zoom` times the size that fits, moved by `pan` pixels from the centre.

  fit() {
    this.zoom = 1;
    this.pan = [0, 0];
    this.redraw();
  }

  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const change = Math.min(Math.max(this.zoom * factor, 0.5), 200) / this.zoom;
    const from = [x - this.width / 2, y - this.height / 2];
    this.pan = this.pan.map((pan, axis) => from[axis] - (from[axis] - pan) * change);
    this.zoom *= change;
    this.redraw();
  }

  project({ positions }) {
    const extent = [1e-6, 1e-6];
    positions.forEach((value, i) => (extent[i & 1] = Math.max(extent[i & 1], value)));
    const size = [this.width, this.height];
    const scale = this.zoom * Math.min(...size.map((side, axis) => (side - 2 * MARGIN) / extent[axis]));
    const origin = size.map((side, axis) => (side - scale * extent[axis]) / 2 + this.pan[axis]);
    this.points = positions.map((value, i) => origin[i & 1] + scale * value);
    const room = (scale * extent[1]) / Math.sqrt(positions.length / 2);
    this.radius = Math.min(Math.max(0.25 * room, 0.9), 7);
  }

  at(node) {
    return [this.points[2 * node], this.points[2 * node + 1]];
  }

  nearest(x, y) {
    let found = null;
    let best = (this.radius + 5) ** 2;
    for (let node = 0; this.geometry && node < this.codes.length; node++) {
      const distance = (this.points[2 * node] - x) ** 2 + (this.points[2 * node + 1] - y) ** 2;
      if (distance < best) [found, best] = [node, distance];
    }
    return found;
  }

  // Drawing.

  draw() {
    this.frame = null;
    this.geometry = window.rcpGeometry?.key === this.data.graph ? window.rcpGeometry : null;
    [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    const pen = this.clear(this.canvas);
    if (!this.geometry || !this.width) return;
    const camera = [this.data.graph, this.width, this.height, this.zoom, this.pan].join();
    if (camera !== this.camera) {
      this.camera = camera;
      this.project(this.geometry);
      this.drawEdges();
    }
    pen.drawImage(this.edgeLayer, 0, 0, this.width, this.height);
    this.drawNodes(pen);
    if (this.selected !== null) this.drawSelection(pen);
    this.painted = this.data;
    this.canvas.dataset.drawn = "";
  }

  clear(canvas) {
    const ratio = window.devicePixelRatio;
    [canvas.width, canvas.height] = [this.width * ratio, this.height * ratio];
    const pen = canvas.getContext("2d");
    pen.scale(ratio, ratio);
    return pen;
  }

  drawEdges() {
    const pen = this.clear(this.edgeLayer);
    const { edges } = this.geometry;
    pen.strokeStyle = `rgba(133, 147, 163, ${Math.min(0.5, 18 / Math.sqrt(edges.length))})`;
    pen.lineWidth = 0.6;
    // Short paths: one huge self-crossing path is far slower to rasterise.
    for (let start = 0; start < edges.length; start += 200) {
      pen.beginPath();
      for (let i = start; i < Math.min(start + 200, edges.length); i += 2) {
        pen.moveTo(...this.at(edges[i]));
        pen.lineTo(...this.at(edges[i + 1]));
      }
      pen.stroke();
    }
  }

  drawNodes(pen) {
    const groups = this.data.legend.map(() => []);
    this.codes.forEach((code, node) => groups[code].push(node));
    this.data.legend.forEach(({ colour, shape }, code) => {
      pen.fillStyle = pen.strokeStyle = colour;
      pen.lineWidth = Math.max(1, this.radius * 0.6);
      for (const node of groups[code]) this.drawMark(pen, shape, ...this.at(node));
    });
  }

  drawMark(pen, shape, x, y) {
    const r = this.radius;
    if (x < -r || y < -r || x > this.width + r || y > this.height + r) return;
    if (shape === "dot" && r < 1.5) return pen.fillRect(x - r, y - r, 2 * r, 2 * r);
    pen.beginPath();
    if (shape === "cross") {
      const arm = r + 1;
      for (const side of [-arm, arm]) {
        pen.moveTo(x - arm, y - side);
        pen.lineTo(x + arm, y + side);
      }
      return pen.stroke();
    }
    pen.arc(x, y, r, 0, 2 * Math.PI);
    pen.fill();
  }

  drawSelection(pen) {
    pen.strokeStyle = getComputedStyle(this.canvas).color;
    pen.lineWidth = 1;
    pen.beginPath();
    for (const neighbour of this.selected === this.data.selected ? this.data.neighbours : []) {
      pen.moveTo(...this.at(this.selected));
      pen.lineTo(...this.at(neighbour));
    }
    pen.stroke();
    pen.lineWidth = 2.5;
    pen.beginPath();
    pen.arc(...this.at(this.selected), this.radius + 5, 0, 2 * Math.PI);
    pen.stroke();
  }

  // The pointer.

  listen(root) {
    const tools = { in: () => this.zoomBy(1.6), out: () => this.zoomBy(1 / 1.6), fit: () => this.fit() };
    for (const button of root.querySelectorAll("button")) button.onclick = tools[button.dataset.tool];
    this.canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoomBy(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
    };
    this.canvas.onpointerdown = (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      this.drag = { from: [event.offsetX, event.offsetY], pan: this.pan, moved: false };
    };
    this.canvas.onpointermove = (event) =>
      this.drag ? this.dragTo(event.offsetX, event.offsetY) : this.hover(event.offsetX, event.offsetY);
    this.canvas.onpointerup = (event) => {
      if (this.drag && !this.drag.moved) this.pick(this.nearest(event.offsetX, event.offsetY));
      this.drag = null;
    };
    this.canvas.onpointercancel = () => (this.drag = null);
    this.canvas.onpointerleave = () => (this.tip.hidden = true);
  }

  dragTo(x, y) {
    const shift = [x - this.drag.from[0], y - this.drag.from[1]];
    this.drag.moved ||= Math.hypot(...shift) > CLICK_SLACK;
    if (!this.drag.moved) return;
    this.tip.hidden = true;
    this.pan = this.drag.pan.map((pan, axis) => pan + shift[axis]);
    this.redraw();
  }

  pick(node) {
    if (node === null) return;
    this.selected = node;
    this.redraw();
    this.send("picked", { id: this.geometry.ids[node] });
  }

  hover(x, y) {
    const node = this.nearest(x, y);
    this.tip.hidden = node === null;
    this.canvas.style.cursor = node === null ? "" : "pointer";
    if (node === null) return;
    const { classes, partNames } = this.data;
    const set = classes.filter((_, label) => {
      const bit = node * classes.length + label;
      return this.sets[bit >> 3] & (128 >> (bit & 7));
    });
    this.tip.textContent = [
      `Node ${this.geometry.ids[node]} (${partNames[this.parts[node]]})`,
      `Set: {${set.join(", ")}}`,
      `True class: ${classes[this.labels[node]] ?? "unknown"}`,
    ].join("\n");
    this.tip.style.left = `${Math.max(0, Math.min(x + 14, this.width - this.tip.offsetWidth))}px`;
    this.tip.style.top = `${y > this.height / 2 ? y - 14 - this.tip.offsetHeight : y + 14}px`;
  }
}

function legendItem({ label, colour, shape, count }) {
  const item = document.createElement("span");
  const glyph = document.createElement("b");
  glyph.textContent = GLYPHS[shape];
  glyph.style.color = colour;
  item.append(glyph, `${label} (${count.toLocaleString("en")})`);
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
