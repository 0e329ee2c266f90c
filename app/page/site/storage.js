// What outlasts a visit. With threads, the program uses the browser's file system itself. On one thread its files are
// in memory, and this keeps copies of them.

import {kIsSafari} from "./machine.js";

const kRoomInMemory = 100e6;  // for models, where there is no file system
const kCopies = "llm-explorer-files";
const kCopyAddress = "https://llm-explorer.invalid/";  // a cache's keys are addresses, and this one is never fetched

export class Storage {
  /** "files", "copies" or "nothing" */
  keeps = "nothing";
  #cache = null;
  #writing = Promise.resolve();
  #onFailure;

  constructor(onFailure) {
    this.#onFailure = onFailure;
  }

  /** Some private windows and frames may keep nothing. Gives the copies, as files that the program can take. */
  async open(hasThreads, files) {
    try {
      if (hasThreads) await navigator.storage.getDirectory();
      if (!hasThreads) this.#cache = await caches.open(kCopies);
      const copies = await Promise.all((await this.#cache?.keys() ?? []).map(async (key) => {
        const name = decodeURIComponent(key.url.slice(kCopyAddress.length));
        return files.hold(await (await this.#cache.match(key)).blob(), name);
      }));
      this.keeps = hasThreads ? "files" : "copies";
      if (kIsSafari) this.persist();  // it would delete all after a week away, and does not ask the user
      return copies;
    } catch (error) {
      return [];
    }
  }

  /** Asks the browser not to delete anything by itself. Firefox asks the user, so this waits for a reason. */
  persist() {
    navigator.storage?.persist?.().catch(() => {});
  }

  services() {
    const hasFiles = () => this.keeps === "files";
    const keyOf = (name) => kCopyAddress + encodeURIComponent(name);
    return {
      freeStorage: () =>
          hasFiles() ? navigator.storage.estimate().then(({quota, usage}) => quota - usage) : kRoomInMemory,
      lastWritten: (path) => hasFiles() ? this.#lastWritten(path).catch(() => Date.now()) : Date.now(),
      keepCopy: (name, bytes) => {
        const copy = new Response(bytes.slice());
        this.#write(() => this.#cache.put(keyOf(name), copy));
      },
      dropCopy: (name) => this.#write(() => this.#cache.delete(keyOf(name))),
    };
  }

  #write(change) {
    this.#writing = this.#writing.then(change).catch(() => {
      this.#onFailure("The browser's storage is full, so your latest work is not kept. Save what matters as a file.");
    });
  }

  /** The program's file system forgets the times. `path` starts with the folder that the storage is mounted on. */
  async #lastWritten(path) {
    const names = path.split("/").slice(2);
    let folder = await navigator.storage.getDirectory();
    for (const name of names.slice(0, -1)) folder = await folder.getDirectoryHandle(name);
    return (await (await folder.getFileHandle(names.at(-1))).getFile()).lastModified;
  }
}
