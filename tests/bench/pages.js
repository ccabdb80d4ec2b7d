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
  document.body.offsetHeight;
  setTimeout(() => fetch(location.origin + "/stamped"), 20);
}</script>`;

const row = (n) =>
  `<li><b>Item ${n}</b> <span>costs <i>${n % 97}</i></span> <a href="/${n}">Open ${n}</a> <button>Add</button>`;

export function servePages(server) {
  let [listener, onListener, onStamped] = [];
  server.route("/stamps", (_, response) => {
    listener = response.writeHead(200, { "content-type": "text/event-stream" });
    onListener?.();
  });
  server.route("/stamped", (_, response) => {
    response.end();
    onStamped?.();
  });
  const stamped = (name, html) =>
    server.route(`/${name}`, (_, response) => {
      listener = null;
      response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(html + STAMP);
    });
  const list = (elements) =>
    stamped(
      `list-${elements}`,
      `<!doctype html><ul>${Array.from({ length: elements / 6 }, (_, n) => row(n)).join("")}</ul>`,
    );
  const folder = path.join(process.env.BSK_CORPUS, "pages");
  const files = readdirSync(folder).filter((name) => name.endsWith(".html"));
  return {
    // It keeps quiet until the last press, so that no click's time includes a request.
    counter: server.page(`<button>Count</button><p id="count">Pressed 0 times</p><script>
      let presses = 0;
      document.querySelector("button").onclick = () => {
        count.textContent = "Pressed " + ++presses + " times";
        if (presses >= new URLSearchParams(location.search).get("until")) report(location.search, presses);
      };</script>`),
    small: stamped("small", `<!doctype html><h1>Seeds</h1><ul>${row(1)}${row(2)}</ul>`),
    corpus: files.map((name) => stamped(name, readFileSync(path.join(folder, name), "utf8"))),
    large: list(24_000),
    huge: list(240_000),
    /** Changes the open page, and gives the word that only a fresh read can contain. */
    async stamp() {
      if (!listener) await new Promise((resolve) => (onListener = resolve));
      const word = `stamp${randomInt(1000, 9999)}`;
      await new Promise((resolve) => {
        onStamped = resolve;
        listener.write(`data: ${word}\n\n`);
      });
      return word;
    },
  };
}
