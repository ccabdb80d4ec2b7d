// How long the document took to load, and how steady it was, by the browser's own measurements.

import { native } from "../dom/native.js";
import { askHooks } from "../runtime/hook-link.js";

const SLOWEST_RESOURCES = 5;
const MAX_INPUT_TIMES = 2000;

/** @type {number[]} */
const agentInputTimes = [];

/** A mark of zero means that the page has not got that far. @param {number | undefined} mark */
function reachedAt(mark) {
  return mark ? Math.round(mark) : null;
}

/** @param {number} startedAt When the agent began to send some input, which has just ended. */
export function noteInputTime(startedAt) {
  agentInputTimes.push(startedAt, performance.now());
  agentInputTimes.splice(0, agentInputTimes.length - MAX_INPUT_TIMES);
}

/** @param {string} type */
function lacksEntries(type) {
  return !PerformanceObserver.supportedEntryTypes.includes(type);
}

/** When the page was first hidden, if ever. */
function firstHiddenAt() {
  if (!lacksEntries("visibility-state"))
    return performance.getEntriesByName("hidden", "visibility-state")[0]?.startTime;
  const told = askHooks("hiddenFrom");
  return typeof told === "number" ? told : undefined;
}

/**
 * The entries that the browser gives only to an observer.
 * @param {string} type
 * @returns {any[]}
 */
function bufferedEntries(type) {
  if (lacksEntries(type)) return [];
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const entries = observer.takeRecords();
  observer.disconnect();
  return entries;
}

/** Such as `img#hero`. @param {Node | null | undefined} node */
function briefName(node) {
  const element = node instanceof Element ? native(node) : node?.parentElement;
  if (!element) return "";
  const mark = element.id ? `#${element.id}` : [...element.classList].map((name) => `.${name}`)[0];
  return `${element.localName}${mark ?? ""}`.slice(0, 60);
}

/** The fields of core's `Entries`. */
export function pageTimings() {
  const largest = bufferedEntries("largest-contentful-paint").at(-1);
  const interactions = [
    ...bufferedEntries("event").filter((it) => it.interactionId),
    ...bufferedEntries("first-input"),
  ];
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const resources = performance.getEntriesByType("resource").sort((a, b) => b.duration - a.duration);
  return {
    url: location.href,
    title: document.title.slice(0, 1000),
    first_byte_ms: reachedAt(load?.responseStart),
    first_paint_ms: reachedAt(performance.getEntriesByName("first-contentful-paint", "paint")[0]?.startTime),
    largest_paint_ms: reachedAt(largest?.startTime),
    dom_ready_ms: reachedAt(load?.domContentLoadedEventEnd),
    load_ms: reachedAt(load?.loadEventEnd),
    resource_count: resources.length,
    slowest: resources
      .slice(0, SLOWEST_RESOURCES)
      .map(({ name, duration }) => ({ url: name.split(/[?#]/)[0], duration_ms: Math.round(duration) })),
    largest_element: briefName(largest?.element),
    hidden_from_ms: firstHiddenAt(),
    shifts: bufferedEntries("layout-shift")
      .filter((it) => !it.hadRecentInput)
      .map((it) => ({ at_ms: it.startTime, score: it.value, element: briefName(it.sources[0]?.node) })),
    agent_input_ms: agentInputTimes,
    interactions_ms: interactions.map((it) => it.duration),
    long_tasks_ms: bufferedEntries("longtask").map((it) => [it.startTime, it.duration]),
    lacks_shifts: lacksEntries("layout-shift"),
    lacks_long_tasks: lacksEntries("longtask"),
  };
}
