// Keeps what WebGL has drawn readable. Chrome otherwise empties the buffer as soon as it has shown it.

import { applyTo, SavedWeakMap, SavedWeakRef } from "../../shared/builtins.js";
import { append, nodeProperty } from "../../shared/plain.js";
import { globalAtStart } from "../../shared/realm.js";
import { hooks, onAsk, proxied, tellProbe, wrap } from "../probe-link.js";

const DRAWING_METHODS = [
  "clear",
  "drawArrays",
  "drawElements",
  "drawArraysInstanced",
  "drawElementsInstanced",
  "drawRangeElements",
  "clearBufferfv",
  "clearBufferfi",
  "blitFramebuffer",
];

/** Whether each buffer that we keep holds a finished frame. @type {WeakMap<WebGLRenderingContext, boolean>} */
const holdsFinishedFrame = new SavedWeakMap();

/**
 * Empties the buffer as Chrome would have, since a page may count on that.
 * @param {WebGLRenderingContext} gl
 */
function emptyBuffer(gl) {
  const read = (/** @type {number} */ name) => gl.getParameter(name);
  const [colour, channels] = [read(gl.COLOR_CLEAR_VALUE), read(gl.COLOR_WRITEMASK)];
  const [depth, writesDepth] = [read(gl.DEPTH_CLEAR_VALUE), read(gl.DEPTH_WRITEMASK)];
  const isCut = gl.isEnabled(gl.SCISSOR_TEST);
  gl.disable(gl.SCISSOR_TEST);
  gl.colorMask(true, true, true, true);
  gl.clearColor(0, 0, 0, 0);
  gl.depthMask(true);
  gl.clearDepth(1);
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
  gl.clearDepth(depth);
  gl.depthMask(writesDepth);
  gl.clearColor(colour[0], colour[1], colour[2], colour[3]);
  gl.colorMask(channels[0], channels[1], channels[2], channels[3]);
  if (isCut) gl.enable(gl.SCISSOR_TEST);
}

/**
 * A context keeps its buffer for life, so this outlasts the lease.
 * @param {any} gl
 */
function keepBuffer(gl) {
  const { port1, port2 } = new (globalAtStart("MessageChannel"))();
  const context = new SavedWeakRef(gl);
  port1.onmessage = () => {
    const kept = context.deref();
    if (kept) holdsFinishedFrame.set(kept, true);
  };
  holdsFinishedFrame.set(gl, true);
  // In Firefox that message may come after the next frame has begun.
  const timeline = nodeProperty(document, "timeline");
  let drawnAt = timeline.currentTime;
  for (const name of DRAWING_METHODS) {
    if (!gl[name]) continue;
    gl[name] = proxied(gl[name], {
      apply(target, self, args) {
        const isFinished = holdsFinishedFrame.get(self) || timeline.currentTime !== drawnAt;
        if (isFinished && self.getParameter(self.FRAMEBUFFER_BINDING) === null) {
          drawnAt = timeline.currentTime;
          // A frame ends with the task that draws it.
          holdsFinishedFrame.set(self, false);
          port2.postMessage(null);
          emptyBuffer(self);
        }
        return applyTo(target, self, args);
      },
    });
  }
}

export function hookCanvases() {
  /** @type {WeakRef<HTMLCanvasElement>[]} */
  const handedOver = [];
  /** @type {WeakMap<object, boolean>} */
  const known = new SavedWeakMap();
  wrap(HTMLCanvasElement.prototype, "getContext", (call, args, canvas) => {
    const [kind, options] = args;
    const isWebGl = kind === "webgl" || kind === "webgl2" || kind === "experimental-webgl";
    if (!isWebGl || known.get(canvas)) return applyTo(call, null, args);
    const isKeptAnyway = options?.preserveDrawingBuffer;
    const gl = call(kind, {
      __proto__: typeof options === "object" ? options : null,
      preserveDrawingBuffer: true,
    });
    known.set(canvas, !!gl);
    // A context that was made before we came is given again as it is.
    if (gl && !isKeptAnyway && gl.getContextAttributes()?.preserveDrawingBuffer) keepBuffer(gl);
    return gl;
  });
  wrap(HTMLCanvasElement.prototype, "transferControlToOffscreen", (call, _, canvas) => {
    append(handedOver, new SavedWeakRef(canvas));
    return call();
  });
  // Answers whether every canvas was made with us watching.
  onAsk("reportCanvases", () => {
    for (const canvas of handedOver) {
      const present = canvas.deref();
      if (present) tellProbe("workerCanvas", null, present);
    }
    return hooks.early;
  });
}
