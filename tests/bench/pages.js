// The pages that every tool is given. Each can prove that a read or a click really happened.

import { randomInt } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

/** Shows each stamp that the server sends, and says when it has been drawn. */
const STAMP = `<p id="stamp"></p><script>
const stamps = new EventSource(location.origin + "/stamps");
// A page kept for Back would hold on to one of the site's six connections.
addEventListener("pagehide", () => stamps.close());
stamps.onmessage = ({ data }) => {
  document.getElementById("stamp").textContent = data;
  if (data.startsWith("styled")) document.head.append(document.createElement("style"));
  document.body.offsetHeight;
  setTimeout(() => fetch(location.origin + "/stamped"), 20);
}</script>`;

/** It keeps quiet until the last press, so that no click's time includes a request. */
const COUNTER = `<div><button id="counter">Count</button><p id="count">Pressed 0 times</p></div><script>
let presses = 0;
document.getElementById("counter").onclick = () => {
  document.getElementById("count").textContent = "Pressed " + ++presses + " times";
  if (presses >= new URLSearchParams(location.search).get("until")) report(location.search, presses);
};</script>`;

/** A field, and a button that changes the list's own shape. */
const FORM = `<p><label>Note <input></label> <button id="adder">Prepend</button></p><script>
let added = 0;
document.getElementById("adder").onclick = () =>
  document.querySelector("ul").insertAdjacentHTML("afterbegin", "<li>Added " + ++added + " rows <button>Add</button>");
</script>`;

/** Times 900 changes, each in a task of its own. A flood of changes before them ends the probe's watching. */
const TICKER = `<p id="tick"></p><script>
new MutationObserver(async () => {
  const [tick, word] = [document.getElementById("tick"), document.getElementById("stamp").textContent];
  const { port1, port2 } = new MessageChannel();
  const nextTask = () => new Promise((resolve) => ((port1.onmessage = resolve), port2.postMessage(0)));
  const flooded = word.startsWith("flood") ? tick : tick.cloneNode();
  for (let n = 0; n < 2000; n++) flooded.textContent = n;
  await nextTask();
  const start = performance.now();
  for (let n = 0; n < 900; n++, tick.offsetHeight, await nextTask()) tick.textContent = n;
  report(word, performance.now() - start);
}).observe(document.getElementById("stamp"), { childList: true })</script>`;

const row = (n) =>
  `<li><b>Item ${n}</b> <span>costs <i>${n % 97}</i></span> <a href="/${n}">Open ${n}</a> <button>Add</button>`;

export function servePages(server) {
  let [listener, onListener, onStamped] = [];
  server.route("/stamps", (_, response) => {
    listener = response.writeHead(200, { "content-type": "text/event-stream" });
    response.flushHeaders();
    onListener?.();
  });
  server.route("/stamped", (_, response) => {
    response.end();
    onStamped?.();
  });
  const stamped = (name, html, after = "") =>
    server.route(`/${name}`, (_, response) => {
      listener = null;
      response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(html + STAMP + after);
    });
  const rows = (elements) => `<ul>${Array.from({ length: elements / 6 }, (_, n) => row(n)).join("")}</ul>`;
  const list = (elements) => stamped(`list-${elements}`, `<!doctype html>${rows(elements)}`);
  const folder = path.join(process.env.BSK_CORPUS, "pages");
  const files = readdirSync(folder).filter((name) => name.endsWith(".html"));
  const saved = (name) => readFileSync(path.join(folder, name), "utf8");
  return {
    counter: server.page(COUNTER),
    small: stamped("small", `<!doctype html><h1>Seeds</h1><ul>${row(1)}${row(2)}</ul>`),
    corpus: files.map((name) => stamped(name, saved(name))),
    countingCorpus: files.map((name) => server.page(saved(name) + COUNTER)),
    countingList: (elements) => server.page(COUNTER + FORM + rows(elements)),
    ticker: stamped("ticker", `<!doctype html><script src="/report.js"></script>${rows(240)}`, TICKER),
    large: list(24_000),
    huge: list(240_000),
    /** Changes the open page, with a new style sheet too if `kind` is "styled", and gives the word that only a fresh read can contain. */
    async stamp(kind = "stamp") {
      if (!listener) await new Promise((resolve) => (onListener = resolve));
      const word = `${kind}${randomInt(1000, 9999)}`;
      await new Promise((resolve) => {
        onStamped = resolve;
        listener.write(`data: ${word}\n\n`);
      });
      return word;
    },
  };
}
