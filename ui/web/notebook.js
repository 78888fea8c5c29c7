// The graph view in a notebook's cell. Every frame is here from the start, so α needs no kernel.
import { GraphView } from "./canvas.js";
import { Control } from "./control.js";
import { changed, element, payload, watch } from "./store.js";

const MOST_MATCHES = 8;
const searchable = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
let views = 0;

// The nodes whose name holds the text: first those that start with it, and of those the shortest.
function matches({ ids, names }, text) {
  const [wanted, all] = [searchable(text), names ?? ids];
  const found = all.map((name, node) => [searchable(name).indexOf(wanted), node]).filter(([at]) => wanted && at >= 0);
  found.sort(([at, one], [to, other]) => (at > 0) - (to > 0) || all[one].length - all[other].length);
  const exact = ids.indexOf(text);
  return [...new Set([...(exact < 0 ? [] : [exact]), ...found.slice(0, MOST_MATCHES).map(([, node]) => node)])];
}

export function render({ model, el }) {
  const about = model.get("about");
  const [geometry, members, frames] = ["outline", "members", "frames"].map((name) => URL.createObjectURL(new Blob([model.get(name)])));
  const tell = (name, value) => {
    model.set(name, value);
    model.save_changes();
  };
  const [top, size, found] = ["rcp-top", "rcp-size", "rcp-found"].map((className) => element("div", { className }));
  const root = element("div", { className: "rcp-graph" });
  const search = element("input", { type: "search", placeholder: "Find a node", ariaLabel: "Find a node" });
  const whole = el.appendChild(element("div", { className: "rcp-notebook tex2jax_ignore mathjax_ignore" }, top, found, root));
  whole.dataset.lmSuppressShortcuts = "true"; // or JupyterLab would take the keys for its own
  const alpha = new Control(top, { field: "alpha", label: about.label, help: about.help }, (value) => tell("alpha", value));
  top.append(size, search);
  const view = new GraphView(root);
  const own = { graph: `${about.graph}-${++views}`, geometry, members: { sets: members }, describes: true };
  const line = { say: () => tell("position", view.selected) };

  const named = (node) => element("button", { type: "button", onclick: () => view.select(node) }, view.nameOf(node));
  search.oninput = () => {
    const nodes = view.ready ? matches(view.geometry, search.value) : [];
    found.replaceChildren(...(nodes.length || !search.value.trim() ? nodes.map(named) : ["No node has such a name."]));
  };
  search.onkeydown = ({ key }) => key === "Enter" && found.querySelector("button")?.click();

  const adopt = () => {
    const distance = (step) => Math.abs(step - model.get("alpha"));
    if (!alpha.busy) alpha.show(about.alphas, about.alphas.reduce((best, step) => (distance(step) < distance(best) ? step : best)));
  };
  adopt();
  const unwatch = watch(() => {
    const [all, selected] = [payload(frames), model.get("position")];
    const frame = all?.frames[about.alphas.indexOf(alpha.value)];
    if (!frame) return;
    size.textContent = `The mean set holds ${frame.size.toFixed(2)} classes.`;
    view.show({ ...frame, lit: all.lit, score: "sets" }, { ...about, ...own, line, selected, neighbours: model.get("around")[selected] });
  });
  model.on("change:alpha", adopt);
  for (const name of ["position", "around"]) model.on(`change:${name}`, changed);
  // The canvas takes its colours from the theme, which may change and load a little later.
  const theme = new MutationObserver(() => setTimeout(changed, 500));
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-name", "data-vscode-theme-kind"] });
  return () => {
    theme.disconnect();
    unwatch();
    for (const part of [alpha, view]) part.close();
    for (const address of [geometry, members, frames]) URL.revokeObjectURL(address);
  };
}
