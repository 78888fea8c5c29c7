// Sets and names on the canvas: a node as a disc with a slice for each class, and labels that never overlap.
import { paintMark } from "./painting.js";

export const SET_RADIUS = 13;
const MOST_MARKED = 4; // slices; more leave no room for their letters
const LONGEST_NAME = 28;
const CELLS = 20; // across the graph, when looking for where a class is densest

// `classes` is undefined while the sets are on their way.
export function paintSet(labels, [x, y], classes = []) {
  const { pen, ink, paper } = labels;
  const turn = (2 * Math.PI) / classes.length;
  Object.assign(pen, { lineWidth: 1, textAlign: "center", fillStyle: paper, strokeStyle: classes.length ? paper : ink });
  pen.beginPath();
  pen.arc(x, y, SET_RADIUS, 0, 2 * Math.PI);
  pen.fill();
  pen.stroke();
  pen.font = `700 ${classes.length > 1 ? 9 : 12}px ${labels.font}`;
  classes.forEach(({ colour, ink: onColour, mark }, slice) => {
    const start = Math.PI / 2 + slice * turn;
    pen.fillStyle = colour;
    pen.beginPath();
    if (classes.length > 1) pen.moveTo(x, y);
    pen.arc(x, y, SET_RADIUS, start, start + turn);
    pen.closePath();
    pen.fill();
    pen.stroke();
    if (classes.length > MOST_MARKED) return;
    const reach = classes.length > 1 ? 0.54 * SET_RADIUS : 0;
    pen.fillStyle = onColour;
    pen.fillText(mark, x + reach * Math.cos(start + turn / 2), y + reach * Math.sin(start + turn / 2), reach ? 11 : 22);
  });
  labels.taken.push([x - SET_RADIUS + 3, y - SET_RADIUS + 3, 2 * SET_RADIUS - 6, 2 * SET_RADIUS - 6]);
}

// Whoever asks first gets the room. A label that finds none is left out.
export class Labels {
  taken = [];

  constructor(pen, size, ink, paper, font) {
    Object.assign(this, { pen, size, ink, paper, font });
    pen.textBaseline = "middle";
  }

  // A node's name, after its `look` in the legend if it has one. A `stressed` one is never left out.
  beside([x, y], name, stressed, look) {
    const { pen } = this;
    const text = name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name;
    pen.font = `${stressed ? 700 : 400} ${stressed ? 13 : 12}px ${this.font}`;
    const [indent, gap] = [look ? 12 : 0, SET_RADIUS + 3];
    const width = indent + pen.measureText(text).width + 4;
    const corners = [[x + gap, y - 8], [x - gap - width, y - 8], [x - width / 2, y + gap - 2], [x - width / 2, y - gap - 14]];
    const [left, top] = this.claim(corners, width) ?? (stressed ? corners[0] : []);
    if (left === undefined) return;
    this.write(text, left, top, width, indent);
    if (!look) return;
    Object.assign(pen, { fillStyle: look.colour, strokeStyle: look.colour, lineWidth: 2 });
    paintMark(pen, look.shape, left + 6, top + 8, 3.5);
  }

  // A class's name, on the region where it is densest.
  over([x, y], name, colour) {
    const { pen } = this;
    pen.font = `600 12px ${this.font}`;
    const text = name.slice(0, LONGEST_NAME);
    const width = pen.measureText(text).width + 4;
    const [left, top] = this.claim([0, -16, 16].map((down) => [x - width / 2, y - 8 + down]), width) ?? [];
    if (left === undefined) return;
    this.write(text, left, top, width, 0);
    pen.fillStyle = colour;
    pen.fillRect(left, top + 14, width, 2.5);
  }

  claim(corners, width) {
    const isFree = ([left, top]) =>
      left >= 0 && top >= 0 && left + width <= this.size[0] && top + 16 <= this.size[1] &&
      this.taken.every(([x, y, across, down]) => left >= x + across || left + width <= x || top >= y + down || top + 16 <= y);
    const corner = corners.find(isFree);
    if (corner) this.taken.push([...corner, width, 16]);
    return corner;
  }

  write(text, left, top, width, indent) {
    const { pen } = this;
    Object.assign(pen, { fillStyle: this.paper, globalAlpha: 0.8, textAlign: "left" });
    pen.fillRect(left, top, width, 16);
    Object.assign(pen, { fillStyle: this.ink, globalAlpha: 1 });
    pen.fillText(text, left + indent + 2, top + 8);
  }
}

// For each class of the legend, the largest first, a node in the cell that holds most of it.
export function densestNodes(positions, codes, lit, looks) {
  const cells = looks.map(() => new Map());
  const best = looks.map((look) => ({ look, most: 0 }));
  codes.forEach((code, node) => {
    if (!lit[node] || !("class" in looks[code])) return;
    const cell = Math.floor(CELLS * positions[2 * node]) * (CELLS + 1) + Math.floor(CELLS * positions[2 * node + 1]);
    const count = (cells[code].get(cell) ?? 0) + 1;
    cells[code].set(cell, count);
    if (count > best[code].most) Object.assign(best[code], { node, most: count });
  });
  return best.filter(({ most }) => most).sort((one, other) => other.look.count - one.look.count);
}
