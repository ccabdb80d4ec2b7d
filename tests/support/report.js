// Served as /report.js. `report(name, value)` tells the fixture server what really happened in the page.
// It uses a beacon, the one kind of request that Lendtab neither counts as an effect nor waits for.

{
  let sequence = 0;
  globalThis.report = (name, value = true) => {
    const at = performance.timeOrigin + performance.now();
    navigator.sendBeacon("/report", JSON.stringify({ name, value, at, sequence: sequence++ }));
  };
}
