// The caret of a text field, in a browser whose `Selection` does not reach into one.

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Field */

/** Where a shadow root has a selection of its own, a field's is the document's too, and `modify` moves it. */
export const SELECTION_ENTERS_FIELDS = "getSelection" in ShadowRoot.prototype;

/**
 * An email or number field tells no offsets, so we keep its anchor and caret. They count from the end of its text,
 * which an edit leaves alone.
 * @type {WeakMap<Field, number[]>}
 */
const untoldCarets = new WeakMap();

/**
 * The anchor and the caret.
 * @param {Field} field
 */
export function fieldSelection(field) {
  const { value, selectionStart: start, selectionEnd: end, selectionDirection } = field;
  if (start !== null && end !== null) return selectionDirection === "backward" ? [end, start] : [start, end];
  return (untoldCarets.get(field) ?? [0, 0]).map((tail) => Math.max(value.length - tail, 0));
}

/**
 * @param {Field} field
 * @param {number} anchor
 * @param {number} caret
 */
export function setFieldSelection(field, anchor, caret) {
  const [start, end] = [Math.min(anchor, caret), Math.max(anchor, caret)];
  const set = () => field.setSelectionRange(start, end, caret < anchor ? "backward" : "forward");
  if (field.selectionStart !== null) return set();
  const type = field.getAttribute("type") ?? "";
  // Half a number would not outlive the change of type.
  if (!/^(email|number)$/.test(field.type) || field.validity.badInput) return;
  field.setAttribute("type", "text");
  set();
  field.setAttribute("type", type);
  untoldCarets.set(field, [field.value.length - anchor, field.value.length - caret]);
}

/** @param {Field} field */
export function selectWholeField(field) {
  field.select();
  untoldCarets.set(field, [field.value.length, 0]);
}

/**
 * @param {Field} field
 * @param {string} command It is about to run.
 */
export function noteFieldEdit(field, command) {
  const [anchor, caret] = untoldCarets.get(field) ?? [0, 0];
  const tail = Math.min(anchor, caret) - Number(command === "forwardDelete" && anchor === caret);
  untoldCarets.set(field, Array(2).fill(Math.max(tail, 0)));
}

/**
 * Does what `Selection.modify` would.
 * @param {Field} field
 * @param {boolean} extend
 * @param {boolean} forward
 * @param {string} unit
 */
export function moveInField(field, extend, forward, unit) {
  const [anchor, caret] = fieldSelection(field);
  const from = extend ? caret : (forward ? Math.max : Math.min)(anchor, caret);
  const onlyCollapses = !extend && anchor !== caret && unit === "character";
  const to = onlyCollapses ? from : offsetAfterMove(field, from, forward, unit);
  setFieldSelection(field, extend ? anchor : to, to);
}

/**
 * @param {Field} field
 * @param {number} from
 * @param {boolean} forward
 * @param {string} unit
 */
function offsetAfterMove(field, from, forward, unit) {
  const text = field.value;
  const edge = forward ? text.length : 0;
  if (unit === "character" || (unit === "word" && field.type !== "password")) {
    const granularity = unit === "word" ? "word" : "grapheme";
    const segments = new Intl.Segmenter(undefined, { granularity }).segment(text);
    for (let at = from; at !== edge; ) {
      const part = /** @type {Intl.SegmentData} */ (segments.containing(forward ? at : at - 1));
      at = forward ? part.index + part.segment.length : part.index;
      if (part.isWordLike !== false) return at;
    }
    return edge;
  }
  if (field instanceof HTMLInputElement || unit === "documentboundary") return edge;
  const breaks = [...text.matchAll(/\n/g)].map(({ index }) => index + 1);
  const wraps = unit === "paragraphboundary" ? [] : drawnLineStarts(field);
  const starts = [...new Set([0, ...breaks, ...wraps])].sort((a, b) => a - b);
  const endOf = (/** @type {number} */ line) => (starts[line + 1] ?? text.length + 1) - 1;
  const line = starts.findLastIndex((start) => start <= from);
  if (unit !== "line") return forward ? endOf(line) : starts[line];
  const next = line + (forward ? 1 : -1);
  return next in starts ? Math.min(starts[next] + from - starts[line], endOf(next)) : edge;
}

/**
 * Where each line that is in view begins.
 * @param {HTMLTextAreaElement} area
 */
function drawnLineStarts(area) {
  const { left, top } = area.getBoundingClientRect();
  const { direction, fontSize } = getComputedStyle(area);
  const x = left + area.clientLeft + (direction === "rtl" ? area.clientWidth - 1 : 1);
  const root = area.getRootNode();
  const shadowRoots = root instanceof ShadowRoot ? [root] : [];
  const stride = Math.max(Number.parseFloat(fontSize) / 2, 4);
  const starts = [];
  for (let y = Math.max(top, 0); y < Math.min(top + area.clientHeight, innerHeight); y += stride) {
    const place = document.caretPositionFromPoint(x, y, { shadowRoots });
    if (place?.offsetNode === area && place.offset < area.value.length) starts.push(place.offset);
  }
  return starts;
}
