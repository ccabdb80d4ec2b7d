// Lets the person point at an element. Only trusted events count, and the rings are animations, which add nothing to
// the document.

import { selfAndAncestors } from "../dom/flat-tree.js";
import { deepElementAt } from "../dom/hit-test.js";
import { native } from "../dom/native.js";
import { indexInCapture } from "../dom/refs.js";
import { askHooks } from "../runtime/hook-link.js";
import { lease, WHILE_LEASED } from "../runtime/lease.js";
import { reportToWorker } from "../runtime/reports.js";
import { listenAsPickShield, pickShield } from "../shared/pick-shield.js";

/** The worker renews the listening while the pick lasts. */
const LISTENING_TTL_MS = 5000;
const RING_STYLES = {
  hovered: {
    outline: "2px dashed #5b3fd9",
    outlineOffset: "-2px",
    boxShadow: "inset 0 0 0 100vmax #b3a2ff33, 0 0 0 3px #b3a2ff99",
  },
  chosen: { outline: "3px solid #5b3fd9", outlineOffset: "-2px", boxShadow: "0 0 0 5px #b3a2ff99" },
};
const PRESSABLE = "button, summary, select, [role=button], [role=tab], [role=menuitem], [role=option]";

/** @type {Partial<Record<keyof typeof RING_STYLES, { element: Element, animation: Animation }>>} */
const pickRings = {};
/** @type {AbortController | undefined} */
let pickListening;
let listeningTimer = 0;
/** @type {WeakRef<Element> | undefined} */
let menuTarget;

/** @param {"listen" | "take_menu_target" | "unchoose" | "end"} step */
export function pick(step) {
  if (step === "listen") listenForPick();
  else if (step === "take_menu_target") chooseElement(menuTarget?.deref());
  else if (step === "unchoose") drawRing("chosen");
  else endPick();
}

/** @param {number} capture */
export function pickedNode(capture) {
  const element = pickRings.chosen?.element;
  return element && native(element).isConnected ? indexInCapture(capture, selfAndAncestors(element)) : null;
}

function listenForPick() {
  clearTimeout(listeningTimer);
  listeningTimer = setTimeout(endPick, LISTENING_TTL_MS);
  pickShield.up = true;
  askHooks("shieldPicks", true);
  if (pickListening) return;
  pickListening = new AbortController();
  /** @type {Record<string, (event: any) => unknown>} */
  const listeners = {
    pointermove: (event) => drawRing("hovered", meantAt(event)),
    pointerout: () => drawRing("hovered"),
    // These two are what is left of a press and of a key that the hooks have stopped.
    gotpointercapture: (event) => chooseElement(meantAt(event)),
    keyup: (event) => event.key === "Escape" && reportToWorker({ Pick: "Escaped" }),
  };
  const options = { capture: true, signal: pickListening.signal };
  for (const [type, listener] of Object.entries(listeners))
    addEventListener(type, (event) => event.isTrusted && listener(event), options);
}

function endPick() {
  if (!pickListening) return;
  clearTimeout(listeningTimer);
  pickListening.abort();
  pickListening = undefined;
  pickShield.up = false;
  askHooks("shieldPicks", false);
  drawRing("hovered");
  drawRing("chosen");
}

/**
 * The element under the pointer, or the button or link of which it is only the icon or the words.
 * @param {MouseEvent} event
 */
function meantAt({ clientX, clientY }) {
  const around = selfAndAncestors(deepElementAt({ x: clientX, y: clientY }));
  const hit = around.findLast((it) => it instanceof SVGSVGElement) ?? around[0];
  if (!hit) return undefined;
  const isInline = hit instanceof SVGElement || getComputedStyle(hit).display === "inline";
  const whole = around.find((it) => native(it).matches(isInline ? `${PRESSABLE}, a[href]` : PRESSABLE));
  return whole ?? hit;
}

/** @param {Element | undefined} element */
function chooseElement(element) {
  if (!element) return;
  drawRing("hovered");
  drawRing("chosen", element);
  reportToWorker({ Pick: "Chosen" });
}

/**
 * @param {keyof typeof RING_STYLES} kind
 * @param {Element} [element] With none, the ring goes.
 */
function drawRing(kind, element) {
  // A frame draws its own ring, and we would not hear of the pointer going into it.
  const isMoot = element === pickRings.chosen?.element || element instanceof HTMLIFrameElement;
  const wanted = kind === "hovered" && isMoot ? undefined : element;
  if (pickRings[kind]?.element === wanted) return;
  pickRings[kind]?.animation.cancel();
  const style = RING_STYLES[kind];
  pickRings[kind] = wanted && {
    element: wanted,
    animation: native(wanted).animate([style, style], { fill: "both" }),
  };
}

listenAsPickShield(WHILE_LEASED, (event) => chooseElement(meantAt(event)));
addEventListener(
  "contextmenu",
  (event) => {
    const element = event.isTrusted ? meantAt(event) : undefined;
    if (element) menuTarget = new WeakRef(element);
  },
  WHILE_LEASED,
);
lease.signal.addEventListener("abort", endPick);
