// Runs the agent's code in the page's own world. static/bridge/evaluate.js takes it from the global at once.

import {
  construct,
  evalAtStart,
  firstMatch,
  greatest,
  isError,
  sliceText,
  tagOf,
} from "./shared/builtins.js";
import { allMatches, replaced, toJson } from "./shared/plain.js";
import { isNative, passed } from "./shared/realm.js";
import { toData, toText } from "./shared/serialize.js";

/** @typedef {{ awaitPromise: boolean, byValue: boolean, maxChars: number, hasElement: boolean }} EvaluateOptions */

const SOURCE_NAME = "bsk-evaluate";
const SOURCE_PLACE = /bsk-evaluate:(\d+):(\d+)/;
const MAX_THROWN_CHARS = 4096;
/** How many of the last semicolons and line ends are tried as the start of the final expression. */
const MAX_SPLITS = 200;

/**
 * Compiles a function body without running it.
 * @param {string} body
 */
function syntaxErrorIn(body) {
  try {
    construct((async () => {}).constructor, [body]);
    return null;
  } catch (error) {
    return error;
  }
}

/** @param {string} code */
function isExpression(code) {
  return !syntaxErrorIn(`(${code}\n)`) && !syntaxErrorIn(`[${code}\n]`);
}

/**
 * The source of a function that runs `code` and returns its last expression. The code starts on line 2.
 * @param {string} code
 * @param {EvaluateOptions} options
 */
function asFunction(code, { hasElement }) {
  const opening = `${firstMatch(/\bawait\b/, code) ? "async " : ""}(${hasElement ? "element" : ""}) => {`;
  const bare = replaced(code, /[\s;]+$/g, () => "");
  if (isExpression(bare)) return `${opening} return (\n${bare}\n) }`;
  const problem = syntaxErrorIn(code);
  if (problem) throw problem;
  const ends = allMatches(/[;\n}]/g, bare);
  for (let last = ends.length - 1; last >= greatest(ends.length - MAX_SPLITS, 0); last--) {
    const [head, tail] = [sliceText(bare, 0, ends[last].index + 1), sliceText(bare, ends[last].index + 1)];
    // Without a semicolon, these would carry the statement before them on.
    const continues = !firstMatch(/;\s*$/, head) && firstMatch(/^\s*[([`+\-/]/, tail);
    // After a line comment, even a stray sign compiles.
    if (!continues && isExpression(tail) && !syntaxErrorIn(head) && syntaxErrorIn(`${head} @`)) {
      return `${opening}\n${head};return (${tail}\n) }`;
    }
  }
  return `${opening}\n${code}\n}`;
}

/**
 * Gives the JSON of an `Evaluated`.
 * @param {(element?: unknown) => unknown} run
 * @param {EvaluateOptions} options
 * @param {number} addedLines How many lines of ours come before the code.
 */
async function outcomeOf(run, { awaitPromise, byValue, maxChars, hasElement }, addedLines) {
  const { element } = passed;
  passed.element = undefined;
  // With a target, code that is a function is meant to be called on it.
  const called = (/** @type {unknown} */ value) => (typeof value === "function" ? value(element) : value);
  try {
    if (hasElement && !element) throw "the page was replaced before the code could start";
    const first = awaitPromise ? await run(element) : run(element);
    const result = hasElement ? called(first) : first;
    const value = awaitPromise ? await result : result;
    const isObject = typeof value === "function" || (typeof value === "object" && value !== null);
    return toJson({ ok: true, ...toData(byValue || !isObject ? value : tagOf(value), maxChars) });
  } catch (error) {
    const found = firstMatch(SOURCE_PLACE, isError(error) ? `${/** @type {Error} */ (error).stack}` : "");
    return failure(
      error,
      found && { line: +found[1] - addedLines, column: addedLines ? undefined : +found[2] },
    );
  }
}

/**
 * @param {unknown} error
 * @param {object | null} [place]
 */
function failure(error, place) {
  return toJson({ ok: false, error: { text: toText(error, MAX_THROWN_CHARS), ...place } });
}

/** @param {string} source */
function named(source) {
  return `${source}\n//# sourceURL=${SOURCE_NAME}`;
}

/** @type {any} */ (window)["lendtab:evaluator"] = {
  /**
   * Gives false, having run nothing, if the page forbids eval.
   * @param {string} code
   * @param {EvaluateOptions} options
   */
  evaluate(code, options) {
    if (syntaxErrorIn("")) return false;
    if (!isNative(evalAtStart, "eval")) {
      const compile = () => construct((() => {}).constructor, [named(`return ${asFunction(code, options)}`)]);
      return outcomeOf((element) => compile()()(element), options, 3);
    }
    // A static block takes what a script takes: no return and no await. A leading brace may be an object's.
    const isScript =
      !options.hasElement && !firstMatch(/^\s*\{/, code) && !syntaxErrorIn(`class _ { static { ${code}\n} }`);
    const start = (/** @type {unknown} */ element) =>
      isScript ? evalAtStart(named(code)) : evalAtStart(named(asFunction(code, options)))(element);
    return outcomeOf(start, options, isScript ? 0 : 1);
  },

  /**
   * The user script that runs `code`, or the outcome if it does not compile. This needs a world that allows eval.
   * @param {string} code
   * @param {EvaluateOptions} options
   */
  async compile(code, options) {
    try {
      const take = `((key) => [window[key], delete window[key]][0])("lendtab:evaluator")`;
      return { script: named(`${take}.outcomeOf(${asFunction(code, options)}, ${toJson(options)}, 1)`) };
    } catch (error) {
      return { outcome: failure(error) };
    }
  },

  outcomeOf,
};
