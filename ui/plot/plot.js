const CONFIG = { displayModeBar: false, showSendToCloud: false, doubleClick: false };
const CLEAR = "rgba(0,0,0,0)";
const RULE = "rgba(128,140,155,0.22)"; // reads on a light page and on a dark one
const TEXT = "rgb(1,2,3)"; // plot.css swaps it for the theme's, so a new theme needs no redraw
const NARROWEST_SAVED = 560;
const INK = "#18222E"; // a saved chart is for paper: dark on white, whatever the theme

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

function library(address) {
  return (window.rcpPlotly ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    Object.assign(script, { src: address, onload: () => resolve(window.Plotly), onerror: reject });
    document.head.append(script);
  }));
}

class Plot {
  constructor(parent, address) {
    this.box = parent.appendChild(document.createElement("div"));
    this.box.className = "rcp-plot";
    this.button = parent.appendChild(document.createElement("button"));
    Object.assign(this.button, { className: "rcp-save", type: "button", textContent: "SVG" });
    this.button.title = this.button.ariaLabel = "Save this chart as SVG";
    this.button.onclick = () => this.save();
    this.library = library(address);
    this.resizes = new ResizeObserver(() => this.draw());
    this.resizes.observe(this.box);
  }

  async draw() {
    const Plotly = await this.library;
    const { box, figure } = this;
    const width = box.clientWidth;
    if (!width || (this.drawn?.figure === figure && this.drawn.width === width)) return;
    const first = !this.drawn;
    this.drawn = { figure, width };
    const { data, layout } = JSON.parse(figure);
    const look = { width, template: template(getComputedStyle(box).fontFamily) };
    Plotly.react(box, data, { ...layout, ...look }, CONFIG);
    if (first) box.on("plotly_click", ({ points }) => this.onClick?.(points[0].customdata));
  }

  async save() {
    const Plotly = await this.library;
    const { data, layout } = JSON.parse(this.figure);
    const look = { template: template("Helvetica, Arial, sans-serif", INK, "white") };
    const size = { width: Math.max(this.box.clientWidth, NARROWEST_SAVED), height: layout.height };
    const options = { format: "svg", filename: this.name, ...size };
    await Plotly.downloadImage({ data, layout: { ...layout, ...look } }, options);
  }

  close() {
    this.resizes.disconnect();
    if (this.drawn) window.Plotly.purge(this.box);
    this.box.remove();
    this.button.remove();
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const plot = (parentElement.plot ??= new Plot(parentElement, data.library));
  plot.figure = data.figure;
  plot.name = data.name;
  plot.onClick = data.clickable ? (point) => setTriggerValue("point", point) : null;
  plot.draw();
  return () => {
    plot.close();
    delete parentElement.plot;
  };
}
