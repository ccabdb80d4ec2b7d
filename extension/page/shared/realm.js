// Finds the browser's own functions in a world where the page may have replaced them. Only syntax is sure here.

/** The worker sets it to true for hooks that start late, and the hooks to their builtins for the evaluator. */
const HANDOVER_KEY = "lendtab:handover";
const MARKS_KEY = "lendtab:marks";
/** The probe shares this file. In Firefox its `window` is a view of the page's, which lacks the language's builtins. */
const pageGlobals = /** @type {any} */ ("wrappedJSObject" in window ? globalThis : window);

const handover = pageGlobals[HANDOVER_KEY];
delete pageGlobals[HANDOVER_KEY];

/** Where no header can carry them, the entries of `Server-Timing` come this way. @type {string[] | undefined} */
export const handedMarks = handover === true ? pageGlobals[MARKS_KEY] : undefined;
delete pageGlobals[MARKS_KEY];

/** Whether the worker asked for this script, which may then have come after the page's own. */
export const invited = handover === true;

/** @type {Record<string, any>} */
const savedBuiltins =
  handover?.["lendtab:saved"] === true ? handover : { __proto__: null, "lendtab:saved": true };

/** @type {{ frame: HTMLIFrameElement, globals: unknown } | undefined} */
let scratch;

/** The globals of an empty frame, which no script has touched. It leaves in the task in which it came. */
function scratchGlobals() {
  if (!scratch) {
    // A new document has no forms or images whose names could hide its methods.
    const blank = new Document();
    const frame = /** @type {any} */ (blank.createElementNS("http://www.w3.org/1999/xhtml", "iframe"));
    blank.createTreeWalker(document, 1).firstChild()?.appendChild(frame);
    scratch = { frame, globals: frame.contentWindow };
  }
  return scratch.globals;
}

export function endSearchForBuiltins() {
  scratch?.frame.remove();
}

/** @param {() => any} read */
function attempt(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/**
 * @param {unknown} candidate
 * @param {string} name
 */
export function isNative(candidate, name) {
  const source = typeof candidate === "function" && attempt(() => `${candidate}`);
  // Firefox prints it on three lines, and a getter without its "get".
  let bare = "";
  for (let at = name[3] === " " ? 4 : 0; at < name.length; at++) bare += name[at];
  return (
    source === `function ${name}() { [native code] }` ||
    source === `function ${bare}() {\n    [native code]\n}`
  );
}

/**
 * A function of the browser's, as it was before any script ran.
 * @template T
 * @param {string} owner Tells it from others of its name.
 * @param {string} name The name that it gives itself.
 * @param {(globals: typeof globalThis) => T} read
 * @returns {T}
 */
export function original(owner, name, read) {
  const find = () => {
    const present = attempt(() => read(pageGlobals));
    if (!invited || isNative(present, name)) return present;
    return attempt(() => read(/** @type {any} */ (scratchGlobals()))) ?? present;
  };
  savedBuiltins[`${owner} ${name}`] ??= find();
  return savedBuiltins[`${owner} ${name}`];
}

/**
 * A global as it was when the hooks started, for what another frame's would not do.
 * @template {keyof typeof globalThis} Name
 * @param {Name} name
 * @returns {(typeof globalThis)[Name]}
 */
export function globalAtStart(name) {
  savedBuiltins[name] ??= pageGlobals[name];
  return savedBuiltins[name];
}

/** What the hooks hold for the evaluator. @type {{ element?: EventTarget }} */
export const passed = savedBuiltins["lendtab:passed"] ?? { __proto__: null };
savedBuiltins["lendtab:passed"] = passed;

/** For the evaluator, which is about to start and takes them away at once. */
export function handOverBuiltins() {
  pageGlobals[HANDOVER_KEY] = savedBuiltins;
}
