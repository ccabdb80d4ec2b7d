// Reads what the development builds of React, Vue and Svelte leave on their elements.

import { firstMatch, ownKeys } from "../../shared/builtins.js";
import { allMatches, append, filtered } from "../../shared/plain.js";

/**
 * Core's `Author`.
 * @typedef {object} Author
 * @property {string} name
 * @property {string} [file]
 * @property {number} [line]
 * @property {number} [column]
 * @property {{ url: string, line: number, column: number }} [served]
 * @property {boolean} [is_precompiled]
 */

const MAX_AUTHORS = 30;
/** A frame is written `at name (place)`, or `name@place`. */
const CALL_SITE = /^(?:\s+at (?:(.*?) \()?|([^@\s]*)@)(\S+):(\d+):(\d+)\)?$/gm;

/** Each gives null for a node that it did not make, and no authors in a production build. */
export const FRAMEWORKS = [
  { framework: "React", authorsOf: reactAuthors },
  { framework: "Vue", authorsOf: vueAuthors },
  { framework: "Svelte", authorsOf: svelteAuthors },
];

/** `Card` for `src/Card.vue`. @param {unknown} file */
function fileStem(file) {
  return firstMatch(/([^/\\]+)\.\w+$/, `${file}`)?.[1] ?? "";
}

/** @param {any} node */
function reactAuthors(node) {
  const [key] = filtered(ownKeys(node), (name) => firstMatch(/^__reactFiber\$/, name));
  if (!key) return null;
  /** @type {Author[]} */
  const authors = [];
  // A server component has the same fields as a fiber, under other names.
  for (let made = node[key]; made && authors.length < MAX_AUTHORS; ) {
    const owner = "_debugOwner" in made ? made._debugOwner : made.owner;
    if (owner === undefined) break;
    append(authors, { name: reactName(owner?.type ?? owner), ...reactPlace(made) });
    made = owner;
  }
  return authors;
}

/**
 * @param {any} type A function or a class, perhaps inside `memo` or `forwardRef`.
 * @returns {string}
 */
function reactName(type) {
  return type ? `${type.displayName || type.name || reactName(type.render ?? type.type)}` : "";
}

/** Where its tag is written. @param {any} made */
function reactPlace({ _debugSource: source, _debugStack, debugStack }) {
  // Before version 19 the compiler states the place, but some count the lines that they have added themselves.
  if (source) return { file: `${source.fileName}` };
  // The first frame is React's own. It stops keeping stacks when very many elements are made at once.
  const [first, caller] = allMatches(CALL_SITE, `${(_debugStack ?? debugStack)?.stack}`);
  if (!caller || firstMatch(/UnknownOwner/, first[1] ?? first[2] ?? "")) return {};
  return { served: { url: caller[3], line: +caller[4], column: +caller[5] } };
}

/** @param {any} node */
function vueAuthors(node) {
  if (!node.__vueParentComponent) return node.__vue_app__ && !node.__vue_app__._instance ? [] : null;
  /** @type {Author[]} */
  const authors = [];
  // What fills a slot is written by another component than the one that it is drawn in.
  let instance = node.__vnode?.ctx ?? node.__vueParentComponent;
  for (; instance && authors.length < MAX_AUTHORS; instance = instance.vnode?.ctx ?? instance.parent) {
    const { name, __name, __file: file = "" } = instance.type;
    const isPrecompiled = !firstMatch(/[/\\]/, file) && !!instance.parent;
    append(authors, {
      name: `${name ?? __name ?? fileStem(file)}`,
      file: `${file}`,
      is_precompiled: isPrecompiled,
    });
  }
  return authors;
}

/** @param {any} node */
function svelteAuthors(node) {
  const { loc, parent } = node.__svelte_meta ?? {};
  if (!loc) return null;
  /** @type {(place: any) => Author} */
  const author = ({ file, line, column, char }) => ({
    name: fileStem(file),
    file: `${file}`,
    // Version 4, which also gives the character, counts lines from 0.
    line: +line + (char === undefined ? 0 : 1),
    column: +column + 1,
  });
  const authors = [author(loc)];
  for (
    let use = parent, left = 200;
    use && left > 0 && authors.length < MAX_AUTHORS;
    use = use.parent, left--
  )
    if (use.type === "component") append(authors, author(use));
  return authors;
}
