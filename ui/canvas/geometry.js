// Positions and edges travel in a component of their own, so that a new α does not resend them.
export default function ({ data }) {
  const buffer = data.slice().buffer;
  const [nodes, edges] = new Uint32Array(buffer, 0, 2);
  const tail = new Uint8Array(buffer, 8 + 8 * nodes + 8 * edges);
  const { key, ids } = JSON.parse(new TextDecoder().decode(tail));
  window.rcpGeometry = {
    key,
    ids,
    positions: new Float32Array(buffer, 8, 2 * nodes),
    edges: new Uint32Array(buffer, 8 + 8 * nodes, 2 * edges),
  };
  window.dispatchEvent(new Event("rcp-geometry"));
}
