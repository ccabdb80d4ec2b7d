// How solvers read what Lendtab prints.

import { refs } from "../../../support/agent/refs.js";

/** The lines of plain text, in a page or among changes. */
export const texts = (printed) =>
  [...printed.matchAll(/^[ +~]*("(?:[^"\\]|\\.)*")$/gm)].map(([, quoted]) => JSON.parse(quoted));

/** The groups of a pattern that must match. */
export function parts(text, pattern) {
  const match = pattern.exec(text);
  if (!match) throw new Error(`${pattern} is not in:\n${text}`);
  return match.slice(1);
}

export const withRole = (printed, role) => refs(printed).filter((control) => control.role === role);

/** The ref of the first control that has exactly this name, or undefined. */
export const named = (printed, name) => refs(printed).find((control) => control.name === name)?.ref;

/** The ref of the first control whose line has all of these texts. */
export function saying(printed, ...wanted) {
  const found = refs(printed).find(({ line }) => wanted.every((text) => line.includes(text)));
  if (!found) throw new Error(`no control says ${wanted.join(" and ")} in:\n${printed}`);
  return found.ref;
}

export const submit = ({ agent, page }) => agent("click", saying(page, 'button "Submit"'));

export async function repeat(times, act) {
  for (let done = 0; done < times; done++) await act();
}
