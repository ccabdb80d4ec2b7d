// The first code of a dedicated worker whose console is heard. See workers.js.

/**
 * It runs from its own text, so it uses nothing else of the hooks.
 * @param {object} given
 * @param {string} given.url The address that the page gave, which the worker must seem to have.
 * @param {string} given.script Where its code is.
 * @param {string} given.name Of the channel to the page.
 * @param {boolean} given.isModule A module is imported after this.
 * @param {Record<string, string[]>} given.levels The console's methods at each level.
 */
export function workerPrelude({ url, script, name, isModule, levels }) {
  const MAX_CHARS = 4097;
  const MAX_IN_BURST = 300;
  const BURST_MS = 100;

  const scope = /** @type {any} */ (globalThis);
  // Saved before the worker's code can replace them.
  const { Request, URL, XMLHttpRequest, importScripts, setTimeout } = scope;
  const { apply, construct } = Reflect;
  const { now } = Date;
  const home = new URL(url);
  const channel = new BroadcastChannel(name);
  let isHeard = true;
  channel.onmessage = () => {
    isHeard = false;
  };

  /**
   * @param {any} owner
   * @param {string} key
   * @param {(call: (args: any[]) => any, args: any[]) => any} around
   */
  function intercept(owner, key, around) {
    const native = owner?.[key];
    if (typeof native !== "function") return;
    owner[key] = new Proxy(native, {
      apply: (/** @type {any} */ _, /** @type {any} */ self, /** @type {any[]} */ args) =>
        around((given) => apply(native, self, given), args),
      construct: (/** @type {any} */ _, /** @type {any[]} */ args, /** @type {any} */ derived) =>
        around((given) => construct(native, given, derived), args),
    });
    if (native.prototype) native.prototype.constructor = owner[key];
  }

  /** Started from a `blob:`, the worker would have that for its address, and as the base of every other. */
  function keepAddress() {
    for (const part of [
      "href",
      "origin",
      "protocol",
      "host",
      "hostname",
      "port",
      "pathname",
      "search",
      "hash",
    ])
      Object.defineProperty(scope.WorkerLocation.prototype, part, { get: () => home[part] });
    scope.WorkerLocation.prototype.toString = () => home.href;
    /** @type {(it: any) => unknown} */
    const resolve = (it) =>
      it instanceof Request || it === undefined ? it : (URL.parse(it, home)?.href ?? it);
    /** @type {(owner: any, keys: string, place?: number) => void} */
    const resolving = (owner, keys, place = 0) => {
      for (const key of keys.split(" "))
        intercept(owner, key, (call, args) => call(args.map((it, at) => (at === place ? resolve(it) : it))));
    };
    resolving(scope, "fetch Request WebSocket WebSocketStream EventSource Worker");
    resolving(XMLHttpRequest.prototype, "open", 1);
    resolving(Response, "redirect");
    resolving(scope.Cache?.prototype, "add delete keys match matchAll put");
    resolving(scope.CacheStorage?.prototype, "match");
    intercept(scope.Cache?.prototype, "addAll", (call, [list]) => call([[...list].map(resolve)]));
    intercept(scope, "importScripts", (call, args) => call(args.map(resolve)));
    const inCss = (/** @type {string} */ source) =>
      source.replace(/url\(\s*(["']?)(.*?)\1\s*\)/g, (_, __, address) => `url("${resolve(address)}")`);
    intercept(scope, "FontFace", (call, args) =>
      call(args.map((it, at) => (at === 1 && typeof it === "string" ? inCss(it) : it))),
    );
  }

  /** @param {any} value */
  function describe(value) {
    let room = MAX_CHARS;
    /** @type {(key: string, it: any) => unknown} */
    const plain = (_, it) => {
      if (room-- < 0) return undefined;
      if (it instanceof Error || typeof it === "bigint") return `${it}`;
      return typeof it === "object" && it?.[Symbol.iterator] && !it.next
        ? Iterator.from(it).take(200).toArray()
        : it;
    };
    try {
      const isData = typeof value === "object" && !(value instanceof Error);
      return (isData ? JSON.stringify(value, plain) : String(value)).slice(0, MAX_CHARS);
    } catch {
      return Object.prototype.toString.call(value);
    }
  }

  const burst = { endsAt: 0, logs: 0, errors: 0, dropped: 0 };

  function tellDropped() {
    if (burst.dropped > 0) channel.postMessage({ dropped: burst.dropped });
    burst.dropped = 0;
  }

  /** @type {(kind: string, level: string, args: unknown[], error: any) => void} */
  function tell(kind, level, args, error) {
    if (!isHeard) return;
    if (now() > burst.endsAt) Object.assign(burst, { endsAt: now() + BURST_MS, logs: 0, errors: 0 });
    if (++burst[level === "error" ? "errors" : "logs"] > MAX_IN_BURST) {
      if (burst.dropped++ === 0) setTimeout(tellDropped);
      return;
    }
    tellDropped();
    // Reading a value can run the worker's code, which may log in turn.
    isHeard = false;
    try {
      channel.postMessage({
        kind,
        level,
        args: args.slice(0, 50).map(describe),
        stack: describe(error?.stack),
      });
    } catch {
      // The worker has replaced something that we rely on.
    }
    isHeard = true;
  }

  function hearConsole() {
    for (const [level, keys] of Object.entries(levels)) {
      for (const key of keys) {
        intercept(console, key, (call, args) => {
          tell("console", level, args, new Error());
          return call(args);
        });
      }
    }
    intercept(console, "assert", (call, args) => {
      if (!args[0]) tell("console", "error", ["Assertion failed:", ...args.slice(1)], new Error());
      return call(args);
    });
    intercept(scope, "Worker", (call, args) => {
      channel.postMessage({ nested: true });
      return call(args);
    });
    addEventListener("unhandledrejection", ({ reason }) =>
      tell("exception", "error", ["Uncaught (in promise)", reason], reason),
    );
  }

  /** `importScripts` insists on a JavaScript MIME type, and `new Worker` does not. */
  function loadWhateverItsType() {
    const request = new XMLHttpRequest();
    try {
      request.open("GET", script, false);
      request.send();
    } catch {
      // Its status says so.
    }
    const header = (/** @type {string} */ key) => request.getResponseHeader(key) ?? "";
    const isRefused =
      /nosniff/i.test(header("x-content-type-options")) ||
      /^(audio|image|video)\/|^text\/csv/.test(header("content-type"));
    if (request.status < 200 || request.status > 299 || isRefused) {
      channel.postMessage({ failed: true });
      return close();
    }
    const source = new Blob([request.response, `\n//# sourceURL=${url}`], { type: "text/javascript" });
    importScripts(URL.createObjectURL(source));
  }

  keepAddress();
  hearConsole();
  if (isModule) return;
  // Catching here would make this the place of every error that the script throws as it starts.
  const onFailedLoad = (/** @type {ErrorEvent} */ event) => {
    if (event.error?.name !== "NetworkError" || !event.error.message.includes(`'${script}'`)) return;
    event.preventDefault();
    try {
      loadWhateverItsType();
    } catch (error) {
      // While one error is being reported, another would be lost.
      setTimeout(() => scope.reportError(error));
    }
  };
  addEventListener("error", onFailedLoad, { once: true });
  importScripts(script);
  removeEventListener("error", onFailedLoad);
}
