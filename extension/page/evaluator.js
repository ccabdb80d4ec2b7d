// Runs the agent's code in the page's own world. static/bridge/evaluate.js takes it from the global at once.

import { toData, toText } from "./shared/serialize.js";

/** @typedef {{ awaitPromise: boolean, byValue: boolean, maxChars: number }} EvaluateOptions */

const SOURCE_NAME = "bsk-evaluate";
const MAX_THROWN_CHARS = 4096;
/** How many of the last semicolons and line ends are tried as the start of the final expression. */
const MAX_SPLITS = 200;

/**
 * Compiles a function body without running it.
 * @param {string} body
 */
function syntaxErrorIn(body) {
  try {
    Reflect.construct((async () => {}).constructor, [body]);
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
 */
function asFunction(code) {
  const opening = /\bawait\b/.test(code) ? "async () => {" : "() => {";
  const bare = code.replace(/[\s;]+$/, "");
  if (isExpression(bare)) return `${opening} return (\n${bare}\n) }`;
  const problem = syntaxErrorIn(code);
  if (problem) throw problem;
  for (const { index } of [...bare.matchAll(/[;\n}]/g)].slice(-MAX_SPLITS).reverse()) {
    const [head, tail] = [bare.slice(0, index + 1), bare.slice(index + 1)];
    // Without a semicolon, these would carry the statement before them on.
    const continues = !/;\s*$/.test(head) && /^\s*[([`+\-/]/.test(tail);
    // After a line comment, even a stray sign compiles.
    if (!continues && isExpression(tail) && !syntaxErrorIn(head) && syntaxErrorIn(`${head} @`)) {
      return `${opening}\n${head};return (${tail}\n) }`;
    }
  }
  return `${opening}\n${code}\n}`;
}

/**
 * Gives the JSON of an `Evaluated`.
 * @param {() => unknown} start
 * @param {EvaluateOptions} options
 * @param {boolean} isWrapped Whether the code runs inside `asFunction`'s function.
 */
async function outcomeOf(start, { awaitPromise, byValue, maxChars }, isWrapped) {
  try {
    const value = awaitPromise ? await start() : start();
    const shown = byValue || Object(value) !== value ? value : Object.prototype.toString.call(value);
    return JSON.stringify({ ok: true, ...toData(shown, maxChars) });
  } catch (error) {
    const stack = error instanceof Error ? String(error.stack) : "";
    const [, line, column] = stack.match(`${SOURCE_NAME}:(\\d+):(\\d+)`)?.map(Number) ?? [];
    const place = isWrapped ? { line: line - 1 } : { line, column };
    return JSON.stringify({ ok: false, error: { text: toText(error, MAX_THROWN_CHARS), ...place } });
  }
}

/** @param {string} source */
function named(source) {
  return `${source}\n//# sourceURL=${SOURCE_NAME}`;
}

Reflect.set(globalThis, Symbol.for("lendtab.evaluator"), {
  /**
   * Gives false, having run nothing, if the page forbids eval.
   * @param {string} code
   * @param {EvaluateOptions} options
   */
  evaluate(code, options) {
    // biome-ignore lint/security/noGlobalEval: running the agent's code is the purpose
    const evaluateGlobally = globalThis.eval;
    try {
      if (evaluateGlobally("1") !== 1 || syntaxErrorIn("")) return false;
    } catch {
      return false;
    }
    // A static block takes what a script takes: no return and no await. A leading brace may be an object's.
    const isScript = !code.trimStart().startsWith("{") && !syntaxErrorIn(`class _ { static { ${code}\n} }`);
    const start = () =>
      isScript ? evaluateGlobally(named(code)) : evaluateGlobally(named(asFunction(code)))();
    return outcomeOf(start, options, !isScript);
  },

  /**
   * The user script that runs `code`, or the outcome if it does not compile. This needs a world that allows eval.
   * @param {string} code
   * @param {EvaluateOptions} options
   */
  async compile(code, options) {
    try {
      const take = `((key) => [globalThis[key], delete globalThis[key]][0])(Symbol.for("lendtab.evaluator"))`;
      return { script: named(`${take}.outcomeOf(${asFunction(code)}, ${JSON.stringify(options)}, true)`) };
    } catch (error) {
      return { outcome: JSON.stringify({ ok: false, error: { text: toText(error, MAX_THROWN_CHARS) } }) };
    }
  },

  outcomeOf,
});
