// A Plotly chart that changes in place. Its marks lie over it, since moving them in Plotly is slow.
import { changed, element, unpainted } from "./store.js";

const CONFIG = { displayModeBar: false, showSendToCloud: false, doubleClick: false };
const CLEAR = "rgba(0,0,0,0)";
const RULE = "rgba(128,140,155,0.22)"; // reads on a light page and on a dark one
const TEXT = "rgb(1,2,3)"; // live.css swaps it for the theme's, so a new theme needs no redraw
const NARROW = 560;
const INK = "#18222E"; // a saved chart is for paper: dark on white, whatever the theme
let loading;

function template(family, color = TEXT, background = CLEAR) {
  const axis = { gridcolor: RULE, zerolinecolor: RULE, ticklabelstandoff: 4 };
  return {
    layout: {
      font: { family, size: 12, color },
      title: { font: { weight: 600 }, xanchor: "left" },
      paper_bgcolor: background,
      plot_bgcolor: CLEAR,
      xaxis: { ...axis, showgrid: false },
      yaxis: axis,
      hoverlabel: { bgcolor: "#18222E", bordercolor: "#808C9B", font: { family, color: "white" } },
    },
    data: { heatmap: [{ colorbar: { outlinewidth: 0 } }] },
  };
}

function library(src) {
  return (loading ??= new Promise((onload, onerror) => document.head.append(element("script", { src, onload, onerror }))));
}

function drawing(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Dots, grouped bars of shares, upright lines and their labels, given as Plotly would take them.
function marksOn({ xaxis, yaxis }, { data = [], shapes = [], annotations = [] }) {
  const at = (axis, value) => axis._offset + axis.d2p(value);
  const [y1, y2] = [yaxis._offset, yaxis._offset + yaxis._length];
  const upright = ({ x0, line }) => {
    const look = { stroke: line.color, "stroke-width": line.width, "stroke-dasharray": 9 };
    return drawing("line", { x1: at(xaxis, x0), x2: at(xaxis, x0), y1, y2, ...look });
  };
  const label = ({ x, text, xanchor }) => {
    const [anchor, gap] = xanchor === "left" ? ["start", 3] : ["end", -3];
    return drawing("text", { x: at(xaxis, x) + gap, y: y1 + 13, "text-anchor": anchor }, text);
  };
  const bars = data.filter(({ type }) => type === "bar");
  const group = ({ name, y: shares, marker, texttemplate }, place) =>
    shares.flatMap((share, category) => {
      const width = (0.8 * (xaxis.c2p(1) - xaxis.c2p(0))) / bars.length;
      const x = xaxis._offset + xaxis.c2p(category - 0.4) + place * width;
      const [y, text] = [at(yaxis, share), `${(100 * share).toFixed(1)}%`];
      const bar = drawing("rect", { x, y, width, height: y2 - y, fill: marker.color }, drawing("title", {}, `${name}: ${text}`));
      const look = { "text-anchor": "middle", "font-size": Math.min(12, width / 2.8) };
      return texttemplate ? [bar, drawing("text", { x: x + width / 2, y: y - 4, ...look }, text)] : [bar];
    });
  const dots = data
    .filter(({ type }) => type === "scatter")
    .map(({ x, y, marker }) => ({ cx: at(xaxis, x[0]), cy: at(yaxis, y[0]), r: marker.size / 2, fill: marker.color }))
    .filter(({ cx, cy }) => Number.isFinite(cx + cy));
  return [...bars.flatMap(group), ...shapes.map(upright), ...annotations.map(label), ...dots.map((dot) => drawing("circle", dot))];
}

export class Plot {
  constructor(root) {
    const name = "Save this chart as SVG";
    this.box = element("div", { className: "rcp-plot" });
    this.marks = drawing("svg", { class: "rcp-marks" });
    const save = { className: "rcp-save", type: "button", title: name, ariaLabel: name, onclick: () => this.save() };
    root.append(this.box, element("button", save, "Save chart"));
    this.resizes = new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width === this.width) return;
      this.width = contentRect.width;
      requestAnimationFrame(() => this.draw()); // a new height must not fall inside this callback
    });
    this.resizes.observe(this.box);
    unpainted.add(this);
  }

  show(figure, context) {
    if (!this.figure) {
      this.box.style.height = `${JSON.parse(figure.layout).height}px`;
      library(context.plotly).then(() => this.draw());
    }
    Object.assign(this, { figure, context });
    this.draw();
  }

  draw() {
    const { box, figure, width } = this;
    if (!width || !window.Plotly || this.closed) return;
    const layout = (width < NARROW && figure.narrow) || figure.layout;
    const wanted = [width, layout, ...figure.traces];
    const stale = wanted.length !== this.drawn?.length || wanted.some((one, index) => one !== this.drawn[index]);
    if (stale) {
      const look = { width, template: template((this.font ??= getComputedStyle(box).fontFamily)), ...JSON.parse(layout) };
      box.style.height = `${look.height}px`;
      const drawn = Plotly.react(box, figure.traces.map((trace) => JSON.parse(trace)), look, CONFIG);
      this.finished = Promise.all([this.finished, drawn]).then(() => this.drawMarks());
      if (!this.drawn) box.on("plotly_click", ({ points }) => this.click(points[0].customdata));
      this.drawn = wanted;
      if (unpainted.delete(this)) changed();
    } else if (figure.marks !== this.marked) this.drawMarks();
  }

  drawMarks() {
    this.marked = this.figure.marks;
    if (!this.marks.isConnected) this.box.querySelector(".main-svg").after(this.marks); // under the tooltips
    this.marks.replaceChildren(...marksOn(this.box._fullLayout, JSON.parse(this.marked)));
  }

  click(point) {
    if (this.context.clickable && point !== undefined) this.context.line.say({ point });
  }

  async save() {
    await loading;
    const { traces, marks, name } = this.figure;
    const { data = [], ...over } = JSON.parse(marks);
    const look = template("Helvetica, Arial, sans-serif", INK, "white");
    const layout = { ...JSON.parse(this.figure.layout), ...over, template: look };
    const options = { format: "svg", filename: name, width: Math.max(this.width, NARROW), height: layout.height };
    await Plotly.downloadImage({ data: [...traces.map((trace) => JSON.parse(trace)), ...data], layout }, options);
  }

  // Plotly's last steps come after `react` has returned, and fail on a chart that was purged.
  close() {
    this.closed = true;
    unpainted.delete(this);
    this.resizes.disconnect();
    this.finished?.then(() => Plotly.purge(this.box));
  }
}
