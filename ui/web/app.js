// The parts of a page inside Streamlit. Each is made once, and updated by every rerun.
import { Control } from "./control.js";
import { Stage } from "./stage.js";
import { changed, element, hasMoved, headers, watch } from "./store.js";

const styled = new Promise((onload, onerror) => {
  const href = new URL("live.css", import.meta.url);
  document.head.append(element("link", { rel: "stylesheet", href, onload, onerror }));
});
const mounted = new WeakMap();
let said = 0;

// What a part has told the server. An answer that has not heard the last of it is out of date.
class Line {
  say(values) {
    this.token = `${performance.timeOrigin}-${++said}`;
    this.unheard = { ...this.unheard, ...values };
    this.send("said", { token: this.token, values: this.unheard });
  }

  hear(token, send) {
    this.send = send;
    if (token === this.token) this.unheard = null;
  }
}

function control(parent, line, first) {
  const made = new Control(parent, first, (value) => line.say({ value }));
  let latest;
  const adopt = () => made.show(latest.steps, latest.value);
  const back = () => {
    made.stop();
    made.unsaid = false;
    if (!line.unheard) adopt();
  };
  window.addEventListener("popstate", back, { signal: made.listeners.signal });
  return {
    update(data) {
      latest = data;
      made.input.disabled = data.disabled;
      if (!made.busy && !line.unheard) adopt();
    },
    close: () => made.close(),
  };
}

function stage(parent, line) {
  const made = new Stage(parent);
  return {
    update: (data) => made.update({ ...data, context: { ...data.context, line } }),
    close: () => made.close(),
  };
}

// The end of what the server drew. While the controls have moved on, all before it is marked.
function end(parent) {
  const result = parent.closest(".st-key-result");
  let drawn;
  const mark = (isBehind, isOtherTraining) => {
    result.toggleAttribute("data-behind", isBehind || isOtherTraining);
    result.toggleAttribute("data-other-training", isOtherTraining);
  };
  const unwatch = watch(() => mark(hasMoved(drawn.at), hasMoved(drawn.training)));
  return {
    update(data) {
      drawn = data;
      changed();
    },
    close() {
      unwatch();
      mark(false, false);
    },
  };
}

// Scrolls to the top when the page turns to another `place`.
function top(parent) {
  let shown;
  return {
    update({ place }) {
      if (place !== shown) parent.closest("[data-testid=stMain]").scrollTo(0, 0);
      shown = place;
    },
    close() {},
  };
}

const PARTS = { control, stage, end, top };

export async function mount({ data: message, parentElement, setStateValue }) {
  await styled;
  if (!parentElement.isConnected) return undefined;
  const data = JSON.parse(new TextDecoder().decode(message));
  headers["RCP-Visit"] = data.secret;
  if (!mounted.has(parentElement)) {
    const line = new Line();
    mounted.set(parentElement, { line, part: PARTS[data.part](parentElement, line, data) });
  }
  const { line, part } = mounted.get(parentElement);
  line.hear(data.heard, setStateValue);
  part.update(data);
  // Streamlit also calls this for an update that a later one overtook, while the part lives on.
  return () => !parentElement.isConnected && mounted.delete(parentElement) && part.close();
}
