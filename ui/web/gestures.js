// What the pointer, fingers and keys do to a GraphView.
const CLICK_SLACK = 4;
const PAN_PIXELS = 60;
const HEADINGS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const TOOL_KEYS = { "+": "in", "=": "in", "-": "out", 0: "fit", s: "sets" };

export const KEYS = "Arrows pan, + and − zoom, 0 fits, S shows the sets. Enter selects the node in the middle, and Shift with an arrow the next one.";

export function listenToKeys(view) {
  view.canvas.onkeydown = (event) => {
    if (!view.ready || event.ctrlKey || event.metaKey || event.altKey) return;
    const { camera, selected } = view;
    const heading = HEADINGS[event.key];
    if (TOOL_KEYS[event.key]) view.use(TOOL_KEYS[event.key]);
    else if (heading && !event.shiftKey) camera.panBy(-PAN_PIXELS * heading[0], -PAN_PIXELS * heading[1]);
    else if (heading && selected !== null) view.select(camera.nearest(...camera.at(selected), view.lit, Infinity, heading));
    else if (heading || event.key === "Enter") view.select(camera.nearest(camera.width / 2, camera.height / 2, view.lit, Infinity));
    else return;
    event.preventDefault();
    view.redraw();
  };
}

export function listenToPointers(view) {
  const { canvas } = view;
  const down = new Map(); // where each finger is
  let drag = null;
  const place = (event) => [event.offsetX, event.offsetY];

  function pinch([x, y], [fromX, fromY], [otherX, otherY]) {
    const [now, before] = [Math.hypot(x - otherX, y - otherY), Math.hypot(fromX - otherX, fromY - otherY)];
    view.camera.panBy((x - fromX) / 2, (y - fromY) / 2);
    if (now && before) view.camera.zoomBy(now / before, (x + otherX) / 2, (y + otherY) / 2);
  }

  function pull([x, y], last) {
    const [left, top] = drag.from;
    if (!drag.moved && Math.hypot(x - left, y - top) <= CLICK_SLACK) return;
    const [fromX, fromY] = drag.moved ? last : drag.from;
    drag.moved = true;
    const corners = [Math.min(x, left), Math.min(y, top), Math.max(x, left), Math.max(y, top)];
    if (drag.boxing) view.draft = view.camera.toUnits(corners);
    else view.camera.panBy(x - fromX, y - fromY);
  }

  canvas.onwheel = (event) => {
    event.preventDefault();
    if (view.ready) view.camera.zoomBy(Math.exp(-event.deltaY / 400), ...place(event));
    view.redraw();
  };
  canvas.onpointerdown = (event) => {
    if (!view.ready) return;
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, place(event));
    const alone = down.size === 1;
    view.draft = null;
    drag = { from: place(event), boxing: alone && view.boxing(event.shiftKey), moved: !alone };
  };
  canvas.onpointermove = (event) => {
    const last = down.get(event.pointerId);
    if (!last) return view.hover(...place(event));
    down.set(event.pointerId, place(event));
    const other = [...down].find(([id]) => id !== event.pointerId);
    if (other) pinch(place(event), last, other[1]);
    else pull(place(event), last);
    view.tip.hidden = true;
    return view.redraw();
  };
  canvas.onpointerup = (event) => {
    if (!down.delete(event.pointerId)) return;
    if (view.draft) view.keepBox();
    else if (!drag.moved) view.select(view.nodeAt(...place(event)));
  };
  canvas.onpointercancel = (event) => {
    down.delete(event.pointerId);
    view.draft = null;
    view.redraw();
  };
  canvas.onpointerleave = () => (view.tip.hidden = true);
}
