// Runs the conformance suite on Node.js 20. It imports `globSync` of Node.js 22, which no server scenario calls.

import { register } from "node:module";

const asModule = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
const fs = asModule(`export * from "node:fs"; export const globSync = undefined;`);
register(
  asModule(`export const resolve = (name, context, next) =>
    next(name === "fs" && context.parentURL.includes("/conformance/dist/") ? ${JSON.stringify(fs)} : name);`),
);
await import("./node_modules/@modelcontextprotocol/conformance/dist/index.js");
