// An open shell, as an agent has. Node takes longer to start a process than some of these take to run.

import { launch } from "../support/system/processes.js";

export const quoted = (word) => `'${String(word).replaceAll("'", "'\\''")}'`;

/** Gives a function that runs a whole process of `program`, one at a time, and returns all that it printed. */
export function inShell(program, options) {
  const shell = launch("sh", [], { ...options, stdio: ["pipe", "pipe", "ignore"] });
  for (const handle of [shell, shell.stdin, shell.stdout]) handle.unref();
  shell.stdout.setEncoding("utf8");
  return (...args) =>
    new Promise((resolve, reject) => {
      const line = [program, ...args].map(quoted).join(" ");
      let printed = "";
      shell.stdout.on("data", function collect(chunk) {
        printed += chunk;
        const [mark, code] = /\0(\d+)\n$/.exec(printed.slice(-8)) ?? [];
        if (!mark) return;
        shell.stdout.off("data", collect);
        if (code === "0") resolve(printed.slice(0, -mark.length));
        else reject(new Error(`${line} exited ${code}\n${printed}`));
      });
      shell.stdin.write(`${line} </dev/null 2>&1; printf '\\0%s\\n' $?\n`);
    });
}
