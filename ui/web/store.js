// What the parts of a page share. It outlives them, so a part that is built anew loses nothing.
const MOST_PAYLOADS = 12;
const NOT_READY = 202; // as in routes.py
const payloads = new Map();
const fetches = new Map(); // those under way, or failed
const failed = new Set();
const wanted = new Map(); // whether each is needed at once
const watchers = new Set();
let scheduled = null;

export const headers = {}; // of every fetch: the app serves a payload only to its own visit
export const controls = new Map(); // by field
export const unpainted = new Set(); // a patient fetch waits until every chart has been drawn

// Every part follows in one animation frame, so that none is painted ahead of another.
export function changed() {
  scheduled ??= requestAnimationFrame(() => {
    scheduled = null;
    wanted.clear();
    for (const follow of watchers) follow();
    for (const [address, urgent] of wanted) {
      if (!payloads.has(address) && !fetches.has(address) && (urgent || !unpainted.size)) load(address);
    }
    for (const [address, fetching] of fetches) {
      if (!wanted.has(address) && fetches.delete(address)) {
        fetching.abort();
        failed.delete(address);
      }
    }
    offerRetry([...failed].some((address) => wanted.get(address)));
  });
}

export function watch(follow) {
  watchers.add(follow);
  changed();
  return () => {
    watchers.delete(follow);
    changed();
  };
}

// The fields of `drawn`, as their controls now stand. One that is switched off has no say.
export const valuesNow = (drawn) =>
  Object.fromEntries(Object.entries(drawn).map(([field, value]) => [field, (controls.get(field)?.input.disabled ? null : controls.get(field)?.value) ?? value]));

export const hasMoved = (drawn) => Object.entries(valuesNow(drawn)).some(([field, now]) => now !== drawn[field]);

// A payload is gzipped JSON that is too large to send twice. Until it is here, this gives nothing.
export function payload(address, { patient = false } = {}) {
  wanted.set(address, wanted.get(address) || !patient);
  const found = payloads.get(address);
  if (payloads.delete(address)) payloads.set(address, found); // the longest unused goes first
  return found;
}

async function load(address) {
  const { signal } = fetches.set(address, new AbortController()).get(address);
  try {
    let answer;
    for (let pause = 100; (answer = await fetch(address, { signal, headers })).status === NOT_READY; pause *= 1.2) {
      await new Promise((resume) => setTimeout(resume, pause));
    }
    payloads.set(address, await new Response(answer.body.pipeThrough(new DecompressionStream("gzip"))).json());
    if (payloads.size > MOST_PAYLOADS) payloads.delete(payloads.keys().next().value);
    fetches.delete(address);
    changed();
  } catch (error) {
    if (signal.aborted) return;
    console.warn(`${address} could not be fetched`, error);
    failed.add(address);
    changed();
  }
}

function offerRetry(isNeeded) {
  const shown = document.querySelector(".rcp-failure");
  if (!isNeeded) shown?.remove();
  if (shown || !isNeeded) return;
  const onclick = () => {
    for (const address of failed) fetches.delete(address);
    failed.clear();
    changed();
  };
  const words = "Part of this page could not be loaded, so it cannot follow the controls.";
  document.body.append(element("div", { className: "rcp-failure", role: "alert" }, words, element("button", { onclick }, "Try again")));
}

// The blocks of one slot at these values, if the view's frames are here and hold them.
export function pick(frameCache, values, slot) {
  const blocks = frameCache?.frames[frameCache.controls.map(([field, steps]) => steps.indexOf(values[field])).join()]?.[slot];
  const restore = (_, value) => (value?.$ === undefined ? value : frameCache.texts[value.$]);
  return blocks && JSON.parse(JSON.stringify(blocks), restore);
}

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
