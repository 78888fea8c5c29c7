// A page of the static site: its controls, the slots of its view, and its address.
import { Control } from "./control.js";
import { Stage } from "./stage.js";
import { payload, watch } from "./store.js";

const { controls, view, at, slots, context } = JSON.parse(document.getElementById("data").textContent);
const link = new URLSearchParams(location.search);
const unanswered = { unheard: true, say() {} }; // with no server, what is picked on the canvas stands

for (const one of controls) {
  const name = one.field.replace(/_$/, "").replaceAll("_", "-");
  const keep = (value) => {
    if (value === one.default) link.delete(name);
    else link.set(name, value);
    history.replaceState(null, "", location.pathname + (link.size ? `?${link}` : ""));
  };
  const linked = one.steps.find((step) => (one.names ? step === link.get(name) : step === parseFloat(link.get(name))));
  new Control(document.getElementById("controls"), one, keep).show(one.steps, linked ?? one.default);
  if (link.has(name) && linked === undefined) keep(one.default); // the address never claims another value
}
for (const [slot, blocks] of slots) {
  const stage = new Stage(document.getElementById("slots"));
  stage.root.dataset.slot = slot;
  stage.update({ view, slot, at, blocks, context: { ...context, line: unanswered } });
}
watch(() => payload(view)); // at once: nothing else could answer the first move
