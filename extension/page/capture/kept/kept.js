// Keeps this document's last capture, so that the next one reads and sends only what may have changed.

import { allRoots, shadowRootsIn } from "../../dom/flat-tree.js";
import { onBinding } from "../../dom/refs.js";
import { lease } from "../../runtime/lease.js";
import { CaptureWalk } from "../capture.js";
import { currentListeners, takeListenerChanges } from "../listeners.js";
import { REFERRING, WantedElements } from "../wanted.js";
import { compareLiveStates, noteLiveStates } from "./live-state.js";
import { Reuse } from "./reuse.js";
import { MARK } from "./tree.js";
import { Watcher } from "./watcher.js";

/** @import { Capture, CaptureRequest } from "../../messages.js" */
/** @import { CapturedTree } from "./tree.js" */

/**
 * @typedef {object} Kept
 * @property {number} id
 * @property {CapturedTree} tree
 * @property {WantedElements} wanted
 * @property {Watcher} watcher
 * @property {Element[]} rebound Elements that have got a ref by way of another capture.
 * @property {Set<Document | ShadowRoot> | null} roots Hidden ones too. Looked for when first needed.
 * @property {number} allowance How many more characters may be sent. The worker keeps those that are no longer used.
 * @property {ReturnType<typeof setTimeout>} expiry
 */

/** Both are well under the limits of a capture, so a kept one is never partial. */
const MAX_KEPT_NODES = 200_000;
const MAX_KEPT_CHARACTERS = 4_000_000;
const LEAST_ALLOWANCE = 100_000;
/** After this long without a command, the page is left alone. */
const KEPT_FOR_MS = 300_000;
const MAX_QUIET_CAPTURES = 8;

/** @type {Kept | null} */
let kept = null;
/** How many captures in a row have found no change. */
let quietCaptures = 0;

function forgetCapture() {
  kept?.watcher.stop();
  clearTimeout(kept?.expiry);
  kept = null;
}

/**
 * The whole document, or how it differs from the capture that the request names.
 * @param {CaptureRequest} request
 * @returns {Capture}
 */
export function capture(request) {
  const wanted = new WantedElements(request);
  if (!request.keeps) return new CaptureWalk(request, wanted, null).run();
  const last = kept?.id === request.since ? kept : null;
  const reuse = last && reuseOf(last, wanted);
  const walk = new CaptureWalk(request, wanted, reuse);
  const result = walk.run();
  takeListenerChanges();
  const { tree, characters } = walk.builder;
  const continued = reuse && result.copies.length > 0 ? last : null;
  const allowance = continued ? continued.allowance - characters : Math.max(characters, LEAST_ALLOWANCE);
  if (continued) clearTimeout(continued.expiry);
  else forgetCapture();
  if (result.partial || tree.nodes.length > MAX_KEPT_NODES || characters > MAX_KEPT_CHARACTERS) {
    forgetCapture();
    // The limits are for a whole document.
    return continued ? capture(request) : result;
  }
  const watcher = continued?.watcher ?? new Watcher();
  watcher.watch(wanted.trees);
  noteLiveStates(tree, walk.polled);
  const expiry = setTimeout(forgetCapture, KEPT_FOR_MS);
  const roots = continued?.roots ?? null;
  for (const element of (roots && reuse?.changes.restyled) ?? [])
    for (const root of shadowRootsIn(element)) roots?.add(root);
  kept = { id: result.id, tree, wanted, watcher, rebound: [], roots, allowance, expiry };
  return { ...result, is_kept: true, since: continued ? request.since : null };
}

/** The document and all its shadow roots, as they were at the last capture. */
export function capturedRoots() {
  const roots = [...(kept?.roots ?? allRoots())].filter((root) => root.isConnected);
  if (kept) kept.roots = new Set(roots);
  return roots;
}

/**
 * @param {Kept} last
 * @param {WantedElements} wanted
 */
function reuseOf({ tree, wanted: before, watcher, rebound, allowance }, wanted) {
  const changes = allowance > 0 ? watcher.takeChanges() : null;
  if (!changes) return null;
  compareLiveStates(tree, changes);
  quietCaptures = changes.path.size === 0 ? quietCaptures + 1 : 0;
  // Whoever keeps looking at a page that seems still is waiting for something, which we may have missed.
  if (quietCaptures % MAX_QUIET_CAPTURES === 0 && quietCaptures > 0) return null;
  for (const index of tree.withMarks(MARK.VOLATILE))
    changes.touch(/** @type {Element} */ (tree.nodes[index]));
  currentListeners();
  for (const element of [...takeListenerChanges(), ...rebound]) changes.touch(element);
  for (const root of watcher.roots) wanted.enterTree(root, watcher.query(root, REFERRING));
  for (const [one, other] of [
    [before, wanted],
    [wanted, before],
  ]) {
    for (const element of one.whole) if (!other.whole.has(element)) changes.restyle(element);
    for (const element of one.marked) changes.restyle(element);
  }
  // A label's words can make its field a secret one.
  for (const [, field, label] of wanted.relations) if (changes.path.has(label)) changes.touch(field);
  return new Reuse(tree, changes);
}

onBinding((id, element) => id !== kept?.id && kept?.rebound.push(element));
lease.signal.addEventListener("abort", forgetCapture);
