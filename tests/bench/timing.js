export const median = (values) => values.toSorted((one, other) => one - other)[values.length >> 1];
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const geometricMean = (values) => Math.exp(sum(values.map(Math.log)) / values.length);

/** What `work` gives, and how long it took. */
export async function timed(work) {
  const start = performance.now();
  const value = await work();
  return { value, ms: performance.now() - start };
}

/** The median of what `measure` gives, called one time after another. */
export async function medianOf(runs, measure) {
  const values = [];
  for (let run = 0; run < runs; run++) values.push(await measure());
  return median(values);
}
