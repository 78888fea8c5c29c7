// What goes on the canvas. Each function draws with a 2D context through a camera.
export const GLYPHS = { dot: "●", cross: "✕", plus: "✚", ring: "○", square: "■", triangle: "▲", diamond: "◆" };
export const FADED = "rgba(133, 147, 163, 0.18)";
const LINE_HEIGHT = 20;
const CORNERS = {
  square: [[-1, -1], [1, -1], [1, 1], [-1, 1]],
  triangle: [[0, -1.4], [1.3, 1], [-1.3, 1]],
  diamond: [[0, -1.4], [1.4, 0], [0, 1.4], [-1.4, 0]],
};

export function unpack(text, Kind) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Kind(bytes.buffer);
}

export function blank(canvas, width, height) {
  const ratio = window.devicePixelRatio;
  const [across, down] = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(ratio, ratio);
  return pen;
}

export function paintEdges(pen, camera, all) {
  // Far in, links that only pass through the view would hide the others, and cost most of the time.
  const [{ points }, edges] = [camera, []];
  const isNear = (node) => camera.sees(points[2 * node], points[2 * node + 1], 40);
  for (let i = 0; i < all.length; i += 2) {
    if (isNear(all[i]) || isNear(all[i + 1])) edges.push(all[i], all[i + 1]);
  }
  pen.strokeStyle = `rgba(133, 147, 163, ${Math.min(0.5, 18 / Math.sqrt(all.length + edges.length))})`;
  pen.lineWidth = 0.6;
  // Short paths: one huge self-crossing path is far slower to rasterise.
  for (let start = 0; start < edges.length; start += 200) {
    pen.beginPath();
    for (let i = start; i < Math.min(start + 200, edges.length); i += 2) {
      pen.moveTo(...camera.at(edges[i]));
      pen.lineTo(...camera.at(edges[i + 1]));
    }
    pen.stroke();
  }
}

export function paintNodes(pen, camera, nodes, colour, shape) {
  const r = camera.radius;
  const tiny = r < 1.5 && (shape === "dot" || shape === "ring");
  pen.fillStyle = pen.strokeStyle = colour;
  pen.lineWidth = shape === "ring" ? Math.max(0.8, r * 0.3) : Math.max(1.2, r * 0.7);
  pen.globalAlpha = tiny && shape === "ring" ? 0.35 : 1; // too small for a hole
  for (const node of nodes) {
    const x = camera.points[2 * node];
    const y = camera.points[2 * node + 1];
    if (!camera.sees(x, y, r)) continue;
    if (tiny) pen.fillRect(x - r, y - r, 2 * r, 2 * r);
    else paintMark(pen, shape, x, y, r);
  }
  pen.globalAlpha = 1;
}

export function paintMark(pen, shape, x, y, r) {
  const arm = r + 1;
  const strokes = { cross: [[arm, arm], [arm, -arm]], plus: [[arm * 1.3, 0], [0, arm * 1.3]] }[shape];
  pen.beginPath();
  for (const [across, down] of strokes ?? []) {
    pen.moveTo(x - across, y - down);
    pen.lineTo(x + across, y + down);
  }
  for (const [across, down] of CORNERS[shape] ?? []) pen.lineTo(x + r * across, y + r * down);
  if (shape === "dot" || shape === "ring") pen.arc(x, y, shape === "ring" ? r * 0.85 : r, 0, 2 * Math.PI);
  if (strokes || shape === "ring") pen.stroke();
  else pen.fill();
}

export function paintLinks(pen, camera, node, neighbours, ink) {
  pen.strokeStyle = ink;
  pen.lineWidth = 1;
  pen.globalAlpha = Math.min(1, 3 / Math.sqrt(neighbours.length));
  pen.beginPath();
  for (const neighbour of neighbours) {
    pen.moveTo(...camera.at(node));
    pen.lineTo(...camera.at(neighbour));
  }
  pen.stroke();
  pen.globalAlpha = 1;
}

export function paintRing(pen, [x, y], radius, ink) {
  pen.strokeStyle = ink;
  pen.lineWidth = 2.5;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.stroke();
}

export function paintBox(pen, [left, top, right, bottom], ink) {
  pen.strokeStyle = ink;
  pen.lineWidth = 1.5;
  pen.setLineDash([6, 4]);
  pen.strokeRect(left, top, right - left, bottom - top);
}

// A copy of the canvas on its background, with the legend beneath in three columns.
export function withLegend(canvas, entries) {
  const { color, backgroundColor, fontFamily } = getComputedStyle(canvas);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const picture = document.createElement("canvas");
  const pen = blank(picture, width, height + LINE_HEIGHT * Math.ceil(entries.length / 3) + 10);
  pen.fillStyle = backgroundColor;
  pen.fillRect(0, 0, picture.width, picture.height);
  pen.drawImage(canvas, 0, 0, width, height);
  pen.font = `13px ${fontFamily}`;
  entries.forEach(({ text, colour, shape }, i) => {
    const [x, y] = [10 + ((i % 3) * width) / 3, height + LINE_HEIGHT * (1 + Math.floor(i / 3))];
    pen.fillStyle = colour;
    pen.fillText(GLYPHS[shape], x, y);
    pen.fillStyle = color;
    pen.fillText(text, x + 16, y, width / 3 - 30);
  });
  return picture;
}
