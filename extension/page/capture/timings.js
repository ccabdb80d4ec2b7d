// How long the document took to load, by the browser's own measurements.

const SLOWEST_RESOURCES = 5;

/** A mark of zero means that the page has not got that far. @param {number | undefined} mark */
function reachedAt(mark) {
  return mark ? Math.round(mark) : null;
}

function largestPaintMark() {
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type: "largest-contentful-paint", buffered: true });
  const paints = observer.takeRecords();
  observer.disconnect();
  return paints.at(-1)?.startTime;
}

/** The fields of `PageTimings`. */
export function pageTimings() {
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const resources = performance.getEntriesByType("resource").sort((a, b) => b.duration - a.duration);
  return {
    url: location.href,
    title: document.title.slice(0, 1000),
    first_byte_ms: reachedAt(load?.responseStart),
    first_paint_ms: reachedAt(performance.getEntriesByName("first-contentful-paint", "paint")[0]?.startTime),
    largest_paint_ms: reachedAt(largestPaintMark()),
    dom_ready_ms: reachedAt(load?.domContentLoadedEventEnd),
    load_ms: reachedAt(load?.loadEventEnd),
    resource_count: resources.length,
    slowest: resources
      .slice(0, SLOWEST_RESOURCES)
      .map(({ name, duration }) => ({ url: name.split(/[?#]/)[0], duration_ms: Math.round(duration) })),
  };
}
