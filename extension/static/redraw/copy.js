// Builds the copy of a document. What describes it comes from a page's process, so nothing in it is trusted.

/** @import { DrawnElement, DrawnText, Line, Styles } from "../../drawing.js" */
/** @import { Gap, Rect } from "../../page/messages.js" */

export const HTML = "http://www.w3.org/1999/xhtml";
export const SVG = "http://www.w3.org/2000/svg";
const MATH = "http://www.w3.org/1998/Math/MathML";

const HTML_TAGS =
  /^(span|br|wbr|td|th|col|colgroup|ol|ul|li|fieldset|legend|img|button|input|select|option|optgroup|textarea|progress|meter)$/;
const ACTIVE_TAGS = /^(script|style|set|animate.*)$/i;
const ACTIVE_ATTRIBUTES = /^(on|xmlns|style$|class$|src|autofocus$|form)/i;
const PLAIN_NAME = /^[a-z][\w-]*$/i;
const FILE_URL = /url\("((?:[^"\\]|\\.)*)"\)/g;
const HATCHING = "repeating-linear-gradient(45deg, #ddd 0 8px, #eee 8px 16px)";
/** The copy states every style itself, but for a control's look. */
const RESET = `:where(br, wbr, td, th, col, colgroup, ol, ul, li, fieldset, legend, img) {
  all: unset; unicode-bidi: normal; overflow-clip-margin: content-box }`;

export class Copy {
  /** @type {[Element, DrawnElement][]} */
  elements = [];
  /** @type {[Text, Line[]][]} */
  texts = [];
  /** @type {Gap[]} */
  gaps = [];
  /** The class of each rule that is written, so that a picture used many times is there once. @type {Map<string, string>} */
  #classes = new Map();

  /**
   * @param {Window & typeof globalThis} stage
   * @param {Map<string, string>} files A data URL for each address.
   * @param {(string | null)[]} frames
   */
  constructor(stage, files, frames) {
    this.stage = stage;
    this.files = files;
    this.frames = frames;
    this.sheet = new stage.CSSStyleSheet();
    this.sheet.insertRule(RESET);
    stage.document.adoptedStyleSheets = [this.sheet];
  }

  /**
   * @param {DrawnElement | DrawnText} drawn
   * @param {Rect} [around] The nearest box that it is in.
   * @returns {Node}
   */
  build(drawn, around) {
    if ("text" in drawn) {
      const text = this.stage.document.createTextNode(drawn.text);
      if (drawn.lines) this.texts.push([text, drawn.lines]);
      return text;
    }
    const box = drawn.box ?? around;
    const element = this.#create(drawn);
    this.elements.push([element, drawn]);
    this.setStyles(element, drawn.styles, box);
    for (const [part, styles] of Object.entries(drawn.parts ?? {})) this.#addRule(element, part, styles, box);
    if (drawn.picture)
      element.setAttribute(drawn.space ? "href" : "src", this.#file(drawn.picture, box) || "data:,");
    if (drawn.frame) this.#showFrame(element, drawn.frame);
    for (const child of drawn.children) element.appendChild(this.build(child, box));
    return element;
  }

  /**
   * @param {HTMLElement} element
   * @param {Styles} styles
   * @param {Rect} [box]
   */
  setStyles(element, styles, box) {
    for (const [name, value] of Object.entries(styles)) {
      if (/url\("[^#]/.test(value)) this.#addRule(element, "", { [name]: value }, box);
      else element.style.setProperty(name, value);
    }
  }

  /** @param {DrawnElement} drawn */
  #create({ tag, space, attributes }) {
    const isAllowed = space ? PLAIN_NAME.test(tag) && !ACTIVE_TAGS.test(tag) : HTML_TAGS.test(tag);
    const namespace = space === "svg" ? SVG : space ? MATH : HTML;
    const element = this.stage.document.createElementNS(
      isAllowed ? namespace : HTML,
      isAllowed ? tag : "span",
    );
    for (const [name, value] of Object.entries(attributes ?? {})) {
      const leadsOut = name.toLowerCase() === "href" && !value.startsWith("#");
      if (PLAIN_NAME.test(name) && !ACTIVE_ATTRIBUTES.test(name) && !leadsOut)
        element.setAttribute(name, value);
    }
    return /** @type {HTMLElement} */ (element);
  }

  /**
   * @param {string} url
   * @param {Rect} [box]
   */
  #file(url, box) {
    const file = url.startsWith("data:") ? url : this.files.get(url);
    if (file === undefined && box) this.gaps.push({ kind: "image", rect: box });
    return file?.startsWith("data:") ? file : "";
  }

  /**
   * @param {HTMLElement} element
   * @param {string} part
   * @param {Styles} styles
   * @param {Rect} [box]
   */
  #addRule(element, part, styles, box) {
    if (!/^(::[\w-]+)?$/.test(part)) return;
    const key = part + JSON.stringify(styles);
    const withFiles = Object.entries(styles).map(([name, value]) => [
      name,
      value.replace(FILE_URL, (whole, url) =>
        url.startsWith("#") ? whole : `url("${this.#file(url, box) || "data:,"}")`,
      ),
    ]);
    if (!this.#classes.has(key)) {
      const name = `c${this.#classes.size}`;
      this.#classes.set(key, name);
      const index = this.sheet.insertRule(`:is(.${name})${part} {}`, this.sheet.cssRules.length);
      const { style } = /** @type {CSSStyleRule} */ (this.sheet.cssRules[index]);
      for (const [property, value] of withFiles) style.setProperty(property, value);
    }
    element.classList.add(this.#classes.get(key) ?? "");
  }

  /**
   * @param {HTMLElement} holder
   * @param {NonNullable<DrawnElement["frame"]>} frame
   */
  #showFrame(holder, { index, visible }) {
    const picture = this.frames[index];
    const inner = /** @type {HTMLElement} */ (this.stage.document.createElement(picture ? "img" : "span"));
    if (picture) inner.setAttribute("src", picture);
    const { x, y, width, height } = visible;
    inner.style.cssText = `display: block; margin: ${y}px 0 0 ${x}px; width: ${width}px; height: ${height}px;
      background: ${picture ? "none" : HATCHING}`;
    holder.style.overflow = "hidden";
    holder.append(inner);
  }
}
