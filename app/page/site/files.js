// The user's files, on their way to the program and from it, and the browser's storage.

const kRoomInMemory = 100e6;  // for models, where there is no storage

export class Files {
  #chooser;
  #held = new Map();
  #lastId = 0;

  constructor(chooser, onDrop) {
    this.#chooser = chooser;
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      const [file] = event.dataTransfer.files;
      if (!file) return;
      event.preventDefault();
      onDrop(this.hold(file, file.name));
    });
  }

  services() {
    return {
      chooseFile: (patterns, bytes, signal) => this.#choose(patterns, signal),
      takeFile: (id, bytes) => this.#take(id, bytes),
      download: (name, bytes) => this.#download(name, bytes),
      freeStorage: async () => {
        if (!await this.hasStorage()) return kRoomInMemory;
        const {quota, usage} = await navigator.storage.estimate();
        return quota - usage;
      },
      lastWritten: (path) => this.#lastWritten(path).catch(() => Date.now()),
    };
  }

  /** Some private windows have none. */
  hasStorage() {
    return navigator.storage.getDirectory().then(() => true, () => false);
  }

  /** Describes it for the program, which then asks for its contents. */
  hold(blob, name) {
    this.#held.set(++this.#lastId, blob);
    return {id: this.#lastId, name, size: blob.size};
  }

  #choose(patterns, signal) {
    const chooser = this.#chooser;
    chooser.dispatchEvent(new Event("cancel"));  // for one that is still waiting
    chooser.accept = patterns.replaceAll("*", "").replaceAll(" ", ",");
    chooser.value = "";
    return new Promise((resolve) => {
      chooser.onchange = () => resolve(this.hold(chooser.files[0], chooser.files[0].name));
      chooser.oncancel = signal.onabort = () => resolve(null);
      chooser.click();
    });
  }

  async #take(id, bytes) {
    const blob = this.#held.get(id);
    this.#held.delete(id);
    try {
      bytes.set(new Uint8Array(await blob.arrayBuffer()));
    } catch (error) {
      throw new Error(`The browser cannot read ${blob.name}. Choose a file; only the desktop app opens a folder.`);
    }
  }

  #download(name, bytes) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([bytes.slice()], {type: "application/octet-stream"}));
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  /** The program's file system forgets the times. `path` starts with the folder that the storage is mounted on. */
  async #lastWritten(path) {
    const names = path.split("/").slice(2);
    let folder = await navigator.storage.getDirectory();
    for (const name of names.slice(0, -1)) folder = await folder.getDirectoryHandle(name);
    return (await (await folder.getFileHandle(names.at(-1))).getFile()).lastModified;
  }
}
