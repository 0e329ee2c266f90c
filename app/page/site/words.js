// The translations, of which a visitor fetches only the one in use, and a lecturer's own lesson folder.

import {kLessonFiles} from "./lesson_files.js";

export class Translations {
  #wake;
  #fetched = new Map();  // by language: its files, an Error, or null while they are on their way
  /** Resolves once the one that was last asked for has arrived or failed. */
  arrival = Promise.resolve();

  constructor(wake) {
    this.#wake = wake;
  }

  services() {
    return {translation: (language) => this.#find(language)};
  }

  #find(language) {
    if (!this.#fetched.has(language)) this.arrival = this.#fetch(language);
    const found = this.#fetched.get(language);
    if (!(found instanceof Error)) return found;
    this.#fetched.delete(language);
    throw found;
  }

  async #fetch(language) {
    this.#fetched.set(language, null);
    const failure =
        new Error("That language cannot be downloaded. Check the network, and choose it in the menu again.");
    this.#fetched.set(language, await fetch(`words-${language}.json`).then((file) => file.json()).catch(() => failure));
    this.#wake();
  }
}

/** A plain host lists no folder, so each name is tried. Gives the `files`, and `requests` that tell of any trouble. */
export async function fetchLesson(folder, site, files) {
  if (!folder) return {files: null, requests: []};
  const failed = [];
  const found = await Promise.all(kLessonFiles.map(async (name) => {
    const address = new URL(`${String(folder).replace(/\/+$/, "")}/${name}`, site);
    const response = await fetch(address, {cache: "no-cache", mode: "same-origin"}).catch(() => null);
    if (response?.status >= 429) failed.push(name);
    const isFile = response?.ok && !response.headers.get("content-type")?.startsWith("text/html");
    return isFile ? files.hold(await response.blob(), name) : null;
  }));
  const held = found.filter(Boolean);
  const problem =
      (text) => [{type: "problem", text: `The site's lesson folder ${String(folder).slice(0, 100)} ${text}`}];
  if (held.length === 0)
    return {
      files: null,
      requests: problem("has no lesson files, or cannot be reached. Check its name in settings.json.")
    };
  return {files: held, requests: failed.length > 0 ? problem("did not all arrive. Reload the page later.") : []};
}
