// The user's files, on their way to the program and from it.

import {kIsSafari} from "./machine.js";

const kLargestFile = 256 * 2 ** 20;  // the program refuses a larger one by its size

export class Files {
  #chooser;
  #onDrop;
  #prepare;
  #held = new Map();
  #lastId = 0;

  /** On one thread the program can wait for nothing, so there `prepare` gets each file's contents first. */
  constructor(chooser, onDrop, prepare) {
    this.#chooser = chooser;
    this.#onDrop = async (file) => onDrop(await this.hold(file, file.name));
    this.#prepare = prepare;
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      const [file] = event.dataTransfer.files;
      if (!file) return;
      event.preventDefault();
      this.#onDrop(file);
    });
  }

  services() {
    return {
      chooseFile: (patterns, bytes, signal) => {
        const choice = this.#choose(patterns, signal);
        if (!this.#prepare) return choice.then((file) => file && this.hold(file, file.name));
        choice.then((file) => file && this.#onDrop(file));
        return null;
      },
      takeFile: (id, bytes) => this.#take(id, bytes),
      download: (name, bytes) => this.#download(name, bytes),
    };
  }

  /** Describes it for the program, which then asks for its contents. */
  async hold(blob, name) {
    const buffer = blob.size <= kLargestFile ? await blob.arrayBuffer().catch(() => null) : null;
    const bytes = buffer && new Uint8Array(buffer);
    if (bytes) await this.#prepare?.(bytes);
    this.#held.set(++this.#lastId, {name, bytes});
    return {id: this.#lastId, name, size: blob.size};
  }

  #choose(patterns, signal) {
    const chooser = this.#chooser;
    const dialog = chooser.parentElement;
    chooser.dispatchEvent(new Event("cancel"));  // for one that is still waiting
    chooser.accept = patterns.replaceAll("*", "").replaceAll(" ", ",");
    chooser.value = "";
    return new Promise((resolve) => {
      const end = (file) => {
        dialog.close();
        resolve(file);
      };
      chooser.onchange = () => end(chooser.files[0]);
      chooser.oncancel = dialog.oncancel = signal.onabort = () => end(null);
      dialog.onclick = (event) => event.target === dialog && end(null);
      // Safari opens it only within the user's own click, so there they get its button.
      kIsSafari ? dialog.showModal() : chooser.click();
    });
  }

  #take(id, into) {
    const {name, bytes} = this.#held.get(id);
    this.#held.delete(id);
    if (!bytes) throw new Error(`The browser cannot read ${name}. Choose a file; only the desktop app opens a folder.`);
    into.set(bytes);
  }

  #download(name, bytes) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([bytes.slice()], {type: "application/octet-stream"}));
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
}
