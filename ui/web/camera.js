// From the layout's units to pixels: `zoom` times the size that fits, moved by `pan` from the centre.
const MARGIN = 14;
const MOST_ZOOM = 400;

export class Camera {
  zoom = 1;
  pan = [0, 0];

  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const change = Math.min(Math.max(this.zoom * factor, 0.5), MOST_ZOOM) / this.zoom;
    const from = [x - this.width / 2, y - this.height / 2];
    this.pan = this.pan.map((pan, axis) => from[axis] - (from[axis] - pan) * change);
    this.zoom *= change;
  }

  panBy(x, y) {
    this.pan = [this.pan[0] + x, this.pan[1] + y];
  }

  fit() {
    Object.assign(this, { zoom: 1, pan: [0, 0] });
  }

  project(positions, width, height) {
    const state = [width, height, this.zoom, this.pan].join();
    if (state === this.state) return;
    Object.assign(this, { state, width, height });
    const extent = [1e-6, 1e-6];
    positions.forEach((value, i) => (extent[i & 1] = Math.max(extent[i & 1], value)));
    const size = [width, height];
    this.scale = this.zoom * Math.min(...size.map((side, axis) => (side - 2 * MARGIN) / extent[axis]));
    this.origin = size.map((side, axis) => (side - this.scale * extent[axis]) / 2 + this.pan[axis]);
    this.points = this.toPixels(positions);
    const room = (this.scale * extent[1]) / Math.sqrt(positions.length / 2);
    this.radius = Math.min(Math.max(0.25 * room, 0.9), 7);
  }

  toPixels(units) {
    return units.map((value, i) => this.origin[i & 1] + this.scale * value);
  }

  toUnits(pixels) {
    return pixels.map((value, i) => (value - this.origin[i & 1]) / this.scale);
  }

  at(node) {
    return [this.points[2 * node], this.points[2 * node + 1]];
  }

  sees(x, y, slack = 0) {
    return x >= -slack && y >= -slack && x <= this.width + slack && y <= this.height + slack;
  }

  // The `allowed` nodes that are in sight, or null if there are more than `most`.
  inSight(allowed, most, slack = 0) {
    const found = [];
    for (let node = 0; node < allowed.length; node++) {
      if (allowed[node] && this.sees(this.points[2 * node], this.points[2 * node + 1], slack) && found.push(node) > most) return null;
    }
    return found;
  }

  bringIntoView(node) {
    const [x, y] = this.at(node);
    if (!this.sees(x, y)) this.panBy(this.width / 2 - x, this.height / 2 - y);
  }

  // Among the `allowed` within `reach`; with a `heading`, only those that lie that way.
  nearest(x, y, allowed, reach, heading = null) {
    let found = null;
    let best = reach ** 2;
    for (let node = 0; node < allowed.length; node++) {
      const across = this.points[2 * node] - x;
      const down = this.points[2 * node + 1] - y;
      const distance = across ** 2 + down ** 2;
      if (!allowed[node] || distance >= best) continue;
      if (heading && across * heading[0] + down * heading[1] <= Math.sqrt(distance / 2)) continue;
      [found, best] = [node, distance];
    }
    return found;
  }
}
