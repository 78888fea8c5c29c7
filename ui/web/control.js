// A slider, or a menu where the steps have names. Whoever moves it owns its value until it rests.
import { changed, controls, element } from "./store.js";

const REST_MILLISECONDS = 250;
const PLAY_MILLISECONDS = 120;

export class Control {
  constructor(parent, { field, label, help, names, playable }, onRest) {
    Object.assign(this, { field, onRest, listeners: new AbortController() });
    this.input = names
      ? element("select", {}, ...names.map((name, index) => new Option(name, index)))
      : element("input", { type: "range", min: 0, step: 1 });
    this.input.ariaLabel = label;
    this.input.setAttribute("aria-description", help);
    this.shown = element("span", { className: "rcp-value", ariaHidden: "true" });
    this.ends = element("div", { className: "rcp-ends", ariaHidden: "true" });
    const title = element("div", { className: "rcp-label" }, label);
    if (help) title.append(element("span", { className: "rcp-help", tabIndex: 0, role: "note", ariaLabel: help }));
    if (help) title.lastChild.dataset.tip = help;
    const track = names ? this.input : element("div", { className: "rcp-track" }, this.shown, this.input, this.ends);
    this.root = parent.appendChild(element("div", { className: "rcp-control" }, element("div", {}, title, track)));
    if (playable) {
      this.button = element("button", { type: "button", onclick: () => (this.clock ? this.rest() : this.play()) }, "Play");
      this.root.prepend(this.button);
    }
    this.listen();
    controls.set(field, this);
  }

  listen() {
    const { input } = this;
    input.oninput = () => {
      this.stop();
      this.move(Number(input.value));
      if (!this.held) this.timer = setTimeout(() => this.rest(), REST_MILLISECONDS);
    };
    input.onpointerdown = () => (this.held = input.type === "range");
    // Before whatever the person turns to next, so that the two are heard in their order.
    const leave = () => {
      this.held = false;
      if (!this.clock) this.rest();
    };
    input.onblur = leave;
    for (const kind of ["pointerup", "pointercancel"]) {
      window.addEventListener(kind, () => this.held && leave(), { signal: this.listeners.signal });
    }
  }

  get busy() {
    return this.unsaid || Boolean(this.clock);
  }

  show(steps, value) {
    Object.assign(this, { steps, value });
    const [last, index] = [steps.length - 1, steps.indexOf(value)];
    if (this.input.type === "range") {
      this.input.max = last;
      this.input.ariaValueText = this.shown.textContent = String(value);
      this.root.style.setProperty("--share", index / Math.max(last, 1));
      Object.assign(this.ends.dataset, { first: steps[0], last: steps[last] });
    }
    this.input.value = index;
    changed();
  }

  move(index) {
    this.unsaid = true;
    this.show(this.steps, this.steps[index]);
  }

  play() {
    const next = () => (this.steps.indexOf(this.value) + 1) % this.steps.length;
    this.stop();
    this.button.textContent = "Pause";
    this.move(next());
    this.clock = setInterval(() => (next() ? this.move(next()) : this.rest()), PLAY_MILLISECONDS);
  }

  stop() {
    clearTimeout(this.timer);
    clearInterval(this.clock);
    this.clock = null;
    if (this.button) this.button.textContent = "Play";
  }

  rest() {
    this.stop();
    if (!this.unsaid) return;
    this.unsaid = false;
    this.onRest(this.value);
  }

  close() {
    this.stop();
    this.listeners.abort();
    this.root.remove();
    if (controls.get(this.field) === this) controls.delete(this.field);
    changed();
  }
}
