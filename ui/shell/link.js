// Writes the controls into the address, and tells the server of Back and Forward.
const EMBEDDING = ["embed", "embed_options"];

export default function ({ data, setStateValue }) {
  const address = (window.rcpAddress ??= watch(data.session));
  if (data.listens) address.tell = (visit) => setStateValue("visit", visit);
  if (address.session !== data.session) {
    // The server has lost this visitor, and the address is all that is left.
    Object.assign(address, { session: data.session, serial: 0 });
    address.arrive();
  }
  // What was written before the server knew of the last Back must not undo it.
  if (data.visit !== address.visit || data.serial <= address.serial) return;
  const embedding = [...new URLSearchParams(location.search)].filter(([name]) =>
    EMBEDDING.includes(name),
  );
  const query = [data.query, String(new URLSearchParams(embedding))].filter(Boolean).join("&");
  if (query !== location.search.slice(1)) {
    // An arrival has its entry in the history already.
    const moved = address.settledAt === location.pathname;
    const target = location.pathname + (query && `?${query}`);
    history[moved ? "pushState" : "replaceState"]({}, "", target);
  }
  Object.assign(address, { serial: data.serial, settledAt: location.pathname });
}

function watch(session) {
  const address = { session, visit: 0, serial: 0, settledAt: null };
  address.arrive = () => {
    Object.assign(address, { visit: address.visit + 1, settledAt: null });
    address.tell?.({ number: address.visit, query: location.search.slice(1) });
  };
  // Before Streamlit's own listener, so that the rerun which that asks for carries the visit.
  window.addEventListener("popstate", address.arrive, { capture: true });
  return address;
}
