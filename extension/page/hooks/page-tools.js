// Lists and calls the page's WebMCP tools, whether the browser or a polyfill keeps them.

import { asString, defineProperty, hasOwn, parseJson, wellFormed } from "../shared/builtins.js";
import { callNode, filtered, mapped, toJson } from "../shared/plain.js";
import { isNative } from "../shared/realm.js";
import { toData, toText } from "../shared/serialize.js";
import { hooks, onAsk, onModeChange, tellProbe } from "./probe-link.js";

const MAX_TOOLS = 500;
const MAX_TOOL_CHARS = 30_000;
const MAX_RETURNED_CHARS = 1_000_000;

/**
 * @typedef {object} ToolSource
 * @property {any} events
 * @property {() => any} list
 * @property {(tool: any, input: string) => any} call
 */

/** The source that will say when its tools change. @type {unknown} */
let watchedTools = null;
let toldToolCount = 0;

export function hookPageTools() {
  onAsk("toolJob", ({ ticket, job }) => {
    runToolJob(ticket, job);
    return true;
  });
  if (window === top) onModeChange(noticeTools);
}

/** The draft has moved its API twice, and polyfills of each stage are in use. @returns {ToolSource | null} */
function toolSource() {
  const [page, browser] = /** @type {any[]} */ ([document, navigator]);
  const context = page.modelContext ?? browser.modelContext;
  if (!context) return null;
  if (context.getTools && context.executeTool) {
    const call = (/** @type {any} */ tool, /** @type {string} */ input) =>
      context.executeTool(tool, inBothForms(input, context));
    return { events: context, list: () => context.getTools(), call };
  }
  const testing = browser.modelContextTesting;
  if (testing?.listTools && testing.executeTool) {
    return {
      events: testing,
      list: () => testing.listTools(),
      call: (it, input) => testing.executeTool(it.name, input),
    };
  }
  if (!context.listTools || !context.callTool) return null;
  const call = (/** @type {any} */ { name }, /** @type {string} */ input) =>
    context.callTool({ name, arguments: parseJson(input) });
  return { events: context, list: () => context.listTools(), call };
}

/**
 * `executeTool` once took JSON text, and now takes an object. Trying one and then the other could run a tool twice.
 * @param {string} json
 * @param {any} context
 */
function inBothForms(json, context) {
  const input = parseJson(json);
  if (hasOwn(input, "toString")) return isNative(context.executeTool, "executeTool") ? input : json;
  defineProperty(input, "toString", { value: () => json });
  return input;
}

/** Runs at each call of the probe. A page that has no tools pays for two look-ups. */
function noticeTools() {
  if (!hooks.engaged) {
    toldToolCount = 0;
    watchedTools = null;
  } else if ("modelContext" in document || "modelContext" in navigator) {
    countTools(false);
  }
}

/** @param {boolean} hasChanged */
async function countTools(hasChanged) {
  try {
    const source = hooks.probePresent && toolSource();
    if (!source || (source.events === watchedTools && !hasChanged)) return;
    if (source.events.addEventListener || toldToolCount > 0) watchedTools = source.events;
    source.events.addEventListener?.("toolchange", recountTools);
    const count = ownTools(await source.list()).length;
    if (count !== toldToolCount) tellProbe("tools", count);
    toldToolCount = count;
  } catch {
    // Listing them by command gives the reason.
  }
}

function recountTools() {
  countTools(true);
}

/**
 * Another origin's frame has not been judged by the site rules.
 * @param {Iterable<any>} tools
 */
function ownTools(tools) {
  return filtered(tools, (tool) => (tool.origin ?? location.origin) === location.origin, MAX_TOOLS);
}

/**
 * @param {string} ticket
 * @param {"list" | { call: { name: string, input: string } }} job
 */
async function runToolJob(ticket, job) {
  let outcome;
  try {
    const source = toolSource();
    const tools = source ? ownTools(await source.list()) : [];
    if (job === "list") {
      outcome = { listed: mapped(tools, describeTool) };
    } else {
      const [tool] = filtered(tools, ({ name }) => name === job.call.name);
      outcome = source && tool ? await callTool(source, tool, job.call.input) : "missing";
    }
  } catch (error) {
    outcome = { threw: toText(error, MAX_TOOL_CHARS) };
  }
  tellProbe("toolOutcome", { ticket, outcome: toJson(outcome, wellFormed) });
}

/**
 * @param {ToolSource} source
 * @param {any} tool
 * @param {string} input
 */
async function callTool(source, tool, input) {
  const waitsForUser = formOfTool(tool)?.hasAttribute("toolautosubmit") === false;
  const running = source.call(tool, input);
  if (waitsForUser) {
    // It answers only once the form is sent, but a refusal of its input comes at once.
    const filled = new Promise((resolve) => setTimeout(resolve, 200));
    await Promise.race([running, filled]);
    return "filled";
  }
  const value = await running;
  const isNothing = value === null || value === undefined || value === "undefined";
  return {
    returned: isNothing ? null : typeof value === "string" ? value : toText(value, MAX_RETURNED_CHARS),
  };
}

/**
 * The form that declares a tool, if one does.
 * @param {any} tool
 * @returns {HTMLFormElement | undefined}
 */
function formOfTool(tool) {
  const forms = callNode(
    (tool.source ?? tool.window ?? window).document,
    "querySelectorAll",
    "form[toolname]",
  );
  return filtered(
    forms,
    (/** @type {any} */ form) => callNode(form, "getAttribute", "toolname") === tool.name,
  )[0];
}

/** @param {any} tool */
function describeTool(tool) {
  const { inputSchema, annotations } = tool;
  const text = (/** @type {unknown} */ value) => toText(asString(value ?? ""), MAX_TOOL_CHARS);
  const form = formOfTool(tool);
  const sends = form?.hasAttribute("toolautosubmit");
  const button = form && sends && callNode(form, "querySelector", "button:not([type]), [type=submit]");
  let schema = inputSchema;
  try {
    if (typeof schema === "string") schema = parseJson(schema);
  } catch {
    // It is shown as the text that it is.
  }
  return {
    name: text(tool.name),
    title: text(tool.title ?? annotations?.title),
    description: text(tool.description),
    input_schema: toData(schema ?? null, MAX_TOOL_CHARS).value,
    read_only: annotations?.readOnlyHint === true,
    consequential: annotations?.consequentialHint === true || annotations?.destructiveHint === true,
    button: button ? text(button.textContent || button.value) : "",
  };
}
