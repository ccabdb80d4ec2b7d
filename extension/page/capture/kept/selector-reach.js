// Which elements the style sheets could restyle when another one changes. It reads selectors as text, and any
// doubt widens the answer.

import { wordSet } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";
import { scanOf } from "../../dom/style-sheets.js";

/** Pseudo-classes that follow the tree, its attributes or the whole window, and so are never polled. */
const TREE_PSEUDOS = wordSet(`
  not is where has any matches root scope host host-context empty first-child last-child only-child first-of-type
  last-of-type only-of-type nth-child nth-last-child nth-of-type nth-last-of-type link visited any-link enabled
  disabled required optional read-only read-write lang dir defined fullscreen before after first-line first-letter`);
/** What the browser's own styles, or an element's shadow root, can depend on. */
export const ALWAYS_POLLED = [":popover-open", ":not(:defined)"];
/** For a sheet that cannot be read. */
const USUAL_STATES = ":hover :focus :checked :indeterminate :target :invalid :placeholder-shown".split(" ");
const PSEUDO_CLASS = /(?<![\\:]):([a-z][a-z-]*)(\([\w-]+\))?/g;
const QUOTED = /"(?:[^"\\]|\\.)*"/g;
/** Such an escape ends in a space, which would pass for a combinator. */
const HEX_ESCAPE = /\\[\da-f]+ /g;
const NAMES = /(?:[\w.#-]|\\.)+/.source;
const QUALIFIERS = /(?:\[[^\]]*\]|:[\w-]+(?:\([^()]*\))?|:(?:not|is|where)\()*/.source;
const SUBJECT_BEFORE = new RegExp(`(?:^|[\\s(])(${NAMES})${QUALIFIERS}$`);
const SUBJECT_AFTER = new RegExp(`^${NAMES}(?=$|[\\s,:[)])`);
const SIBLING_COMBINATOR = /(?<=^|[\s(])[+~] /g;
const BY_PLACE = /:(?:nth-|(?:first|last|only)-(?:child|of-type))/g;
const MAX_SUBJECT_CHARS = 120;

export class SelectorReach {
  /** @type {Map<string, string>} */
  subjects = new Map();

  /** @param {CSSStyleSheet[]} sheets */
  constructor(sheets) {
    const scans = sheets.map(scanOf);
    /** A sheet could not be read, so any change may restyle anything. */
    this.isUnknown = scans.includes(null);
    const text = scans.flatMap((scan) => scan?.selectors ?? []).join("\n");
    this.text = text.replace(QUOTED, '""').replace(HEX_ESCAPE, "¤");
    /** The selectors to match again at each capture, since no mutation shows that they begin or cease to. */
    this.states = [...new Set([...(this.isUnknown ? USUAL_STATES : []), ...this.usedStates()])];
  }

  usedStates() {
    const used = [...new Set(this.text.match(PSEUDO_CLASS))];
    const isState = (/** @type {string} */ it) => !TREE_PSEUDOS.has(it.slice(1).split("(")[0]);
    return used.filter((it) => isState(it) && CSS.supports(`selector(${it})`));
  }

  /**
   * The selectors that hold one of these pieces, a line each.
   * @param {string[]} pieces
   */
  linesWith(...pieces) {
    return this.remembered(`lines ${pieces}`, () => {
      const lines = this.text.split("\n");
      const found = lines.filter((line) => pieces.some((piece) => line.includes(piece)));
      // A nested rule goes on from one that is not on its line.
      return found.some((line) => line.includes("&")) ? this.text : found.join("\n");
    });
  }

  /**
   * @param {string} key
   * @param {() => string} make
   */
  remembered(key, make) {
    const value = this.subjects.get(key) ?? make();
    this.subjects.set(key, value);
    return value;
  }

  /**
   * Whether some selector tests one of these, such as `.open`, `[title` or `:hover`.
   * @param {string[]} features
   */
  tests(features) {
    return mentions(this.text, features);
  }

  /** @param {string[]} features */
  testsForSiblings(features) {
    return mentions(this.linesWith("+ ", "~ ", " of "), features);
  }

  /** @param {string[]} features */
  testsForAnchors(features) {
    return mentions(this.linesWith(":has("), features);
  }

  /**
   * Whether a rule may ask this pseudo-class of the element.
   * @param {Element} element
   * @param {string} pseudo
   */
  isAsked(element, pseudo) {
    const pattern = new RegExp(pseudo.replace(/[()]/g, "\\$&"), "g");
    return isAmong(
      element,
      this.remembered(pseudo, () => this.subjectsAt(pattern, false)),
    );
  }

  /**
   * Whether its styles may depend on its siblings.
   * @param {Element} element
   */
  followsSiblings(element) {
    const both = () => [this.subjectsAt(SIBLING_COMBINATOR, true), this.subjectsAt(BY_PLACE, false)];
    return isAmong(
      element,
      this.remembered("siblings", () => both().filter(Boolean).join()),
    );
  }

  /**
   * A selector list for the compounds in which `pattern` stands, or which follow it.
   * @param {RegExp} pattern
   * @param {boolean} follow
   */
  subjectsAt(pattern, follow) {
    const { text } = this;
    const found = Array.from(text.matchAll(pattern), ({ index, 0: { length } }) => {
      if (follow) return SUBJECT_AFTER.exec(text.slice(index + length, index + MAX_SUBJECT_CHARS))?.[0];
      const start = Math.max(text.lastIndexOf("\n", index) + 1, index - MAX_SUBJECT_CHARS);
      const isCut = start > 0 && text[start - 1] !== "\n";
      return SUBJECT_BEFORE.exec((isCut ? "¤" : "") + text.slice(start, index))?.[1];
    });
    return found.includes(undefined) ? "*" : [...new Set(found)].join();
  }
}

/**
 * @param {string} text
 * @param {string[]} features
 */
function mentions(text, features) {
  return text !== "" && features.some((it) => text.includes(it.replace(HEX_ESCAPE, "¤")));
}

/**
 * @param {Element} element
 * @param {string} subjects
 */
function isAmong(element, subjects) {
  return subjects !== "" && native(element).matches(`:is(${subjects})`);
}
