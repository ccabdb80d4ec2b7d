// Gets the agent's code to page/evaluator.js: by eval where the page allows it, and else as a user script.

/**
 * Runs in a page, just after evaluator.js.
 * @param {string} method
 * @param {string} code
 * @param {unknown} wishes
 */
function callEvaluator(method, code, wishes) {
  const evaluator = window["lendtab:evaluator"];
  delete window["lendtab:evaluator"];
  return evaluator[method](code, wishes);
}

/** Runs in the probe's world. The hooks answer by leaving the builtins that they saved for evaluator.js. */
function askForBuiltins() {
  dispatchEvent(new Event("lendtab:builtins"));
}

/** The API is missing, or throws, until the person has switched it on. */
async function mayRunUserScripts() {
  try {
    // Only to compile in: our own world forbids that too.
    await chrome.userScripts.configureWorld({ csp: "script-src 'unsafe-eval'" });
    return true;
  } catch {
    return false;
  }
}

/**
 * Gives the outcome's JSON; false if nothing ran for want of user scripts; nothing if the document went away.
 * @param {number} tabId
 * @param {number} frameId
 * @param {string} code
 * @param {string} json
 * @param {string} [judgedDocument]
 */
bridge.runCode = async (tabId, frameId, code, json, judgedDocument) => {
  const wishes = JSON.parse(json);
  const file = "evaluator.js";
  const [{ documentId }] = await inject({
    ...inFrame(tabId, frameId, judgedDocument),
    func: askForBuiltins,
  });
  const where = inFrame(tabId, frameId, documentId);
  await inject({ ...where, world: "MAIN", files: [file] });
  const [{ result }] = await inject({
    ...where,
    world: "MAIN",
    func: callEvaluator,
    args: ["evaluate", code, wishes],
  });
  // Only this one answer says for certain that the code has not run.
  if (result !== false) return result;
  if (!(await mayRunUserScripts())) return false;
  /** @type {(world: "MAIN" | "USER_SCRIPT", code: string) => Promise<any>} */
  const run = async (world, code) =>
    (await chrome.userScripts.execute({ ...where, world, js: [{ file }, { code }] }))[0]?.result;
  const compiled = await run(
    "USER_SCRIPT",
    `(${callEvaluator})(...${JSON.stringify(["compile", code, wishes])})`,
  );
  if (compiled.outcome) return compiled.outcome;
  await inject({ ...where, func: askForBuiltins });
  return run("MAIN", compiled.script);
};
