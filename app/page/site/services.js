// Loads the program, and gives it the functions that it calls with ask_page.

import {kIsEmbedded, kLinkLanguage, kReports, ownTabAddress, readAddress} from "./address.js";
import {Files} from "./files.js";
import {Input} from "./input.js";
import {canUseThreads, makeMemory} from "./machine.js";
import {Menu} from "./menu.js";
import {Mirror} from "./mirror.js";
import {Pictures} from "./pictures.js";
import {kProgramName} from "./program_name.js";
import {Storage} from "./storage.js";
import {TextField} from "./text_field.js";
import {Transfers} from "./transfers.js";
import {Windows} from "./windows.js";
import {fetchLesson, Translations} from "./words.js";

const byId = (id) => document.getElementById(id);

async function readSettings() {
  try {
    return await (await fetch("settings.json", {cache: "no-cache"})).json();
  } catch (error) {
    throw new Error("the site's settings.json is missing or damaged");
  }
}

/** A phone may take a page's graphics away. The user's place is kept, so it starts again, but not over and over. */
function restartAfterLosingGraphics() {
  const kKey = "llm-explorer-restarted";
  if (Date.now() - sessionStorage.getItem(kKey) < 60_000) return;
  sessionStorage.setItem(kKey, Date.now());
  location.reload();
}

/** `say` covers the page with a sentence. */
export async function runProgram(say) {
  const canvas = byId("canvas");
  const hasThreads = canUseThreads();
  let program = null;
  let page = 0;  // the address of the program's Page, once it has started
  const wake = () => page && program._llmx_wake(page);
  const requests = [];
  const request = (...added) => {
    requests.push(...added);
    wake();
  };
  const stop = (sentence) => {
    page = 0;
    say(sentence);
  };
  Object.assign(byId("own-tab"), {href: ownTabAddress(), hidden: window.top === window});

  const input = new Input(canvas, wake, hasThreads);
  const field = new TextField(byId("field"), input, wake);
  const pictures = new Pictures();
  const prepare = hasThreads ? null : (bytes) => pictures.prepare(bytes);
  const files = new Files(byId("chooser"), (file) => request({type: "file", file}), prepare);
  const storage = new Storage((text) => request({type: "problem", text}));
  const mirror = new Mirror(byId("mirror"), byId("news"), input, request);
  const translations = new Translations(wake);
  const transfers = new Transfers(() => storage.persist());
  const parts = [
    input, field, files, storage, mirror, pictures, translations, transfers, new Menu(byId("menu"), input, wake),
    new Windows(input, wake)
  ];
  const site = new URL(".", location.href).href;
  const [settings, copies, opened, {default: createProgram}] = await Promise.all([
    readSettings(), kIsEmbedded ? [] : storage.open(hasThreads, files), readAddress(site, files),
    import(`./${kProgramName}.js`)
  ]);
  const lesson = await fetchLesson(settings.lesson, site, files);
  addEventListener("hashchange", async () => request(...await readAddress(null, files)));
  const {memory, limit} = makeMemory(hasThreads);

  const services = {
    wake,
    stop,
    describeStart: () => ({
      site,
      hub: String(settings.hub ?? "").replace(/\/+$/, ""),
      keeps: storage.keeps,
      copies,
      is_embedded: kIsEmbedded,
      lesson: lesson.files,
      locales: navigator.languages,
      site_language: String(settings.language ?? ""),
      link_language: kLinkLanguage,
      reduced_motion: matchMedia("(prefers-reduced-motion: reduce)").matches,
      reports: kReports,
      requests: [...opened, ...lesson.requests],
    }),
    // The first frame waits for its language.
    started: (address) => {
      translations.arrival.then(() => {
        page = address;
        byId("status").hidden = true;
        if (window.top === window) canvas.focus();  // a frame must not scroll the course's page to itself
        wake();
      });
    },
    takeRequests: () => requests.splice(0),
    report: (text) => {
      window.screenReport = {...JSON.parse(text), page_time: performance.now(), threads: hasThreads};
    },
    memoryLimit: () => limit,
    graphicsLost: restartAfterLosingGraphics,
    setWorking: (isWorking) => {
      byId("working").hidden = !isWorking;
    },
    setCursor: (cursor) => {
      canvas.style.cursor = cursor;
    },
    setTitle: (title) => {
      document.title = title;
    },
  };
  for (const part of parts) Object.assign(services, part.services());
  if (!hasThreads) {
    services.startTransfer = () => {
      throw new Error("this page has one thread, and a download needs more. Open the site in a tab of its own");
    };
  }

  const fail = () => stop("LLM Explorer has stopped, perhaps for lack of memory. Reload the page; your place is kept.");
  addEventListener("error", fail);
  program = await createProgram(
      {services, canvas, onAbort: fail, wasmMemory: memory, threads: hasThreads ? 4 : 0, noInitialRun: !hasThreads});
  if (!hasThreads) program._llmx_start_on_this_thread();
}
