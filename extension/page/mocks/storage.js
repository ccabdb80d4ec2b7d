// Empties what the page's origin keeps in the browser, but for its cookies.

import { workerSleep } from "../runtime/clock.js";

/** A deletion that waits behind an earlier one gets no event at all. */
const DELETION_TIMEOUT_MS = 3000;

/** @param {string} judgedOrigin */
export async function clearStorage(judgedOrigin) {
  if (origin !== judgedOrigin) return null;
  // First, or a worker could fill the rest again.
  const workers = (await navigator.serviceWorker?.getRegistrations()) ?? [];
  await Promise.all(workers.map((worker) => worker.unregister()));
  const cacheNames = (await globalThis.caches?.keys()) ?? [];
  await Promise.all(cacheNames.map((name) => caches.delete(name)));
  const deleted = await Promise.all(
    (await indexedDB.databases()).map(({ name = "" }) => deleteDatabase(name)),
  );
  const files = await removeStoredFiles();
  const [local_storage, session_storage] = [localStorage.length, sessionStorage.length];
  localStorage.clear();
  sessionStorage.clear();
  return {
    local_storage,
    session_storage,
    databases: deleted.filter((isGone) => isGone).length,
    pending_databases: deleted.filter((isGone) => !isGone).length,
    caches: cacheNames.length,
    service_workers: workers.length,
    files,
  };
}

/**
 * False if a page holds it open.
 * @param {string} name
 * @returns {Promise<boolean>}
 */
function deleteDatabase(name) {
  return new Promise((resolve, reject) => {
    const request = indexedDB.deleteDatabase(name);
    request.onsuccess = () => resolve(true);
    request.onblocked = () => resolve(false);
    request.onerror = () => reject(request.error);
    workerSleep(DELETION_TIMEOUT_MS).then(() => resolve(false));
  });
}

/** Those of the private file system, and the storage buckets. */
async function removeStoredFiles() {
  const root = /** @type {any} */ (await navigator.storage?.getDirectory());
  const names = [];
  // From the probe's world, Firefox does not show that this can be iterated.
  const keys = root?.keys();
  for (let step = await keys?.next(); step && !step.done; step = await keys.next()) names.push(step.value);
  await Promise.all(names.map((name) => root.removeEntry(name, { recursive: true })));
  const buckets = /** @type {any} */ (navigator).storageBuckets;
  /** @type {string[]} */
  const bucketNames = (await buckets?.keys()) ?? [];
  await Promise.all(bucketNames.map((name) => buckets.delete(name)));
  return names.length + bucketNames.length;
}
