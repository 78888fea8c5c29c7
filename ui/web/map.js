// A graph whose nodes are areas with outlines. It repaints only the areas whose colour has changed.
import { blank, unpack } from "./painting.js";

export class AreaMap {
  constructor({ points, lengths, owners, grid }) {
    const [xy, counts, nodes] = [unpack(points, Uint16Array), unpack(lengths, Uint16Array), unpack(owners, Int32Array)];
    Object.assign(this, { grid, areas: [], regions: [], painted: [] });
    let at = 0;
    counts.forEach((count, ring) => {
      const node = nodes[ring]; // a larger region, such as a state, has none
      const path = node < 0 ? this.regions[this.regions.push(new Path2D()) - 1] : (this.areas[node] ??= new Path2D());
      path.moveTo(xy[at], xy[at + 1]);
      for (let i = 1; i < count; i++) path.lineTo(xy[at + 2 * i], xy[at + 2 * i + 1]);
      path.closePath();
      at += 2 * count;
    });
  }

  // From the outlines' units to pixels. Returns how many of those units a pixel is.
  through(pen, camera) {
    const [ratio, scale] = [window.devicePixelRatio, camera.scale / this.grid];
    pen.setTransform(ratio * scale, 0, 0, ratio * scale, ratio * camera.origin[0], ratio * camera.origin[1]);
    return 1 / scale;
  }

  // An area may reach well beyond its centre.
  inSight(camera, node) {
    return camera.sees(...camera.at(node), 0.1 * camera.scale);
  }

  fill(layer, camera, colourOf, paper) {
    const state = [camera.state, paper].join();
    if (state !== this.state) Object.assign(this, { state, painted: [], pen: blank(layer, camera.width, camera.height) });
    const { pen, painted } = this;
    this.through(pen, camera);
    this.areas.forEach((path, node) => {
      const colour = colourOf(node);
      if (colour === painted[node] || !this.inSight(camera, node)) return;
      // A faint colour must not lie on the one before it.
      for (const coat of painted[node] && !colour.startsWith("#") ? [paper, colour] : [colour]) {
        pen.fillStyle = coat;
        pen.fill(path, "evenodd");
      }
      painted[node] = colour;
    });
  }

  // From afar, the areas' own borders would hide their colours.
  borders(pen, camera, paper) {
    const pixel = this.through(pen, camera);
    Object.assign(pen, { strokeStyle: paper, lineWidth: 0.5 * pixel, lineJoin: "round" });
    if (camera.zoom > 2) this.areas.forEach((path, node) => this.inSight(camera, node) && pen.stroke(path));
    pen.lineWidth = Math.min(0.7 * camera.zoom, 2) * pixel;
    for (const path of this.regions) pen.stroke(path);
  }

  outline(pen, camera, nodes, ink, width) {
    pen.save();
    Object.assign(pen, { lineWidth: width * this.through(pen, camera), strokeStyle: ink, lineJoin: "round" });
    for (const node of nodes) if (this.areas[node]) pen.stroke(this.areas[node]);
    pen.restore();
  }

  areaAt(camera, x, y) {
    const pen = (this.probe ??= document.createElement("canvas").getContext("2d"));
    const point = camera.toUnits([x, y]).map((value) => value * this.grid);
    const isNear = (node) => Math.hypot(camera.at(node)[0] - x, camera.at(node)[1] - y) < 0.1 * camera.scale;
    const found = this.areas.findIndex((path, node) => path && isNear(node) && pen.isPointInPath(path, ...point, "evenodd"));
    return found < 0 ? null : found;
  }
}
