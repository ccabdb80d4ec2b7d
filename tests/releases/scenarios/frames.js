// Frames as the socket and the relay carry them: a 32-bit length, then JSON.

import { leavesOf, shapeOf } from "../pins.js";

/** `[placeholder, value]` for each thing in a frame that belongs to one rig. */
const placeholders = ({ browser, dir, server }) => [
  ["http://fixtures.test", new URL(server.url()).origin],
  ["/scratch", dir],
  ['"0123abcd"', `"${browser.id}"`],
];
export const withPlaceholders = (rig, text) =>
  placeholders(rig).reduce((it, [name, value]) => it.replaceAll(value, name), text);
export const withValues = (rig, text) =>
  placeholders(rig).reduce((it, [name, value]) => it.replaceAll(name, value), text);

export function encode(message) {
  const body = Buffer.from(JSON.stringify(message));
  return Buffer.concat([Buffer.from(Uint32Array.of(body.length).buffer), body]);
}

/** The whole frames in some bytes. */
export function decode(bytes) {
  const end =
    bytes.length < 4 ? Infinity : 4 + new Uint32Array(Uint8Array.from(bytes.subarray(0, 4)).buffer)[0];
  return end > bytes.length ? [] : [JSON.parse(bytes.subarray(4, end)), ...decode(bytes.subarray(end))];
}

/** The values in a reply that differ from run to run and that later calls repeat, by their paths. */
export function idsIn(reply) {
  const isId = ([at, value]) =>
    value !== null && /\.(tab_id|created_at_ms|ref|reference|next_cursor)$/.test(at);
  return Object.fromEntries(leavesOf(reply).filter(isId));
}

/** The shape of each frame received, named after the message that it answers. */
export function replyFacts(sent, received) {
  const nameOf = (message) => message.call?.call.method ?? Object.keys(message)[0];
  const idOf = (message) => Object.values(message)[0].id;
  return received.flatMap((message) => {
    const asked = sent.find((it) => idOf(it) === idOf(message));
    return shapeOf(message, "$").map((fact) => `${nameOf(asked)} | ${fact}`);
  });
}
