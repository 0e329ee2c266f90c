// Loads the program, and gives it the functions that it calls with ask_page.

import {readAddress} from "./address.js";
import {Files} from "./files.js";
import {Input} from "./input.js";
import createProgram from "./llm-explorer.js";
import {Mirror} from "./mirror.js";
import {Pictures} from "./pictures.js";
import {TextField} from "./text_field.js";
import {Transfers} from "./transfers.js";
import {Windows} from "./windows.js";

async function readSettings() {
  try {
    return await (await fetch("settings.json", {cache: "no-cache"})).json();
  } catch (error) {
    throw new Error("the site's settings.json is missing or damaged");
  }
}

/** `say` covers the page with a sentence. */
export async function runProgram(say) {
  const byId = (id) => document.getElementById(id);
  const canvas = byId("canvas");
  let program = null;
  let page = 0;  // the address of the program's Page, once it has started
  const wake = () => page && program._llmx_wake(page);
  const requests = [];
  const request = (...added) => {
    requests.push(...added);
    wake();
  };

  const input = new Input(canvas, wake);
  const field = new TextField(byId("field"), input, wake);
  const files = new Files(byId("chooser"), (file) => request({type: "file", file}));
  const mirror = new Mirror(byId("mirror"), byId("news"), (id) => request({type: "press", id}));
  const windows = new Windows(input, wake);
  const pictures = new Pictures();
  const transfers = new Transfers();
  const site = new URL(".", location.href).href;
  const [settings, hasStorage, opened] =
      await Promise.all([readSettings(), files.hasStorage(), readAddress(site, files)]);
  addEventListener("hashchange", async () => request(...await readAddress(null, files)));
  const stop = (sentence) => {
    page = 0;
    say(sentence);
  };

  const services = {
    wake,
    stop,
    describeStart: () => ({
      site,
      hub: String(settings.hub ?? "").replace(/\/+$/, ""),
      has_storage: hasStorage,
      reduced_motion: matchMedia("(prefers-reduced-motion: reduce)").matches,
      reports: new URLSearchParams(location.search).has("report"),
      requests: opened,
    }),
    started: (address) => {
      page = address;
      byId("status").hidden = true;
      canvas.focus();
      wake();
    },
    takeRequests: () => requests.splice(0),
    report: (text) => {
      window.screenReport = {...JSON.parse(text), page_time: performance.now()};
    },
    deviceMemory: () => (navigator.deviceMemory ?? 0) * 2 ** 30,
    setCursor: (cursor) => {
      canvas.style.cursor = cursor;
    },
    setTitle: (title) => {
      document.title = title;
    },
  };
  for (const part of [input, field, files, mirror, windows, pictures, transfers])
    Object.assign(services, part.services());

  const fail = () => stop("LLM Explorer has stopped, perhaps for lack of memory. Reload the page; your place is kept.");
  addEventListener("error", fail);
  program = await createProgram({services, canvas, onAbort: fail});
}
