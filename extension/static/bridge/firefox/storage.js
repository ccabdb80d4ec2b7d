// Lasting storage that no page's process can reach. In Firefox any content script may write to `storage.local`,
// but IndexedDB belongs to the extension's own origin.

const STORE = "values";

/** @type {Promise<IDBDatabase>} */
const database = new Promise((resolve, reject) => {
  const opening = indexedDB.open("lendtab", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => reject(opening.error);
});

/**
 * Transactions keep the order of the calls.
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest} use
 */
async function transact(mode, use) {
  const transaction = (await database).transaction(STORE, mode);
  const request = use(transaction.objectStore(STORE));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

/** As much of a `StorageArea` as src/browser/storage.rs uses. */
bridge.ownStorage = {
  /** @param {string} key */
  get: async (key) => ({ [key]: await transact("readonly", (store) => store.get(key)) }),
  /** @param {Record<string, unknown>} values */
  set: (values) =>
    Promise.all(
      Object.entries(values).map(([key, value]) => transact("readwrite", (it) => it.put(value, key))),
    ),
  /** @param {string} key */
  remove: (key) => transact("readwrite", (store) => store.delete(key)),
};
