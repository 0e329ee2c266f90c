// Checks the browser, gets the page ready for threads, and loads the program. It keeps to old syntax, so that an old
// browser gets as far as the sentence.

const kReloads = "llm-explorer-reloads";
const kNewer = "Update it, or use a recent Chrome, Edge, Firefox or Safari.";
const kIncomplete = "LLM Explorer cannot start: its files did not all arrive as they were built, or cannot be kept. " +
    "If the site is being updated, reload the page in a few minutes. " +
    "Otherwise check the network, and allow this site to keep data.";

function say(sentence) {
  document.getElementById("sentence").textContent = sentence;
  document.getElementById("sentence").className = "set";
  document.getElementById("status").hidden = false;
}

/** Why this browser cannot run the program, or null. */
function obstacle() {
  if (!window.WebAssembly) return "This browser has WebAssembly switched off, and LLM Explorer is made of it.";
  if (!WebAssembly.Exception || !window.OffscreenCanvas || !"".toWellFormed)
    return "This browser is too old for LLM Explorer. " + kNewer;
  return null;
}

/** False if it has been tried often enough. */
function reload() {
  const kMostReloads = 3;  // one is enough, unless the user forces reloads that bypass the worker
  const reloads = Number(sessionStorage.getItem(kReloads)) + 1;
  sessionStorage.setItem(kReloads, reloads);
  if (reloads <= kMostReloads) location.reload();
  return reloads <= kMostReloads;
}

/**
 * Threads need headers that a plain host does not send. The service worker adds them, from the next load on. False if
 * this page has to do without.
 */
async function isolate() {
  if (navigator.serviceWorker.controller) return false;  // it has sent them
  const registration = await navigator.serviceWorker.register("service_worker.js");
  const worker = registration.active || registration.waiting || registration.installing;
  while (worker.state !== "activated") {
    if (worker.state === "redundant") {
      say(kIncomplete);
      return true;
    }
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, {once: true}));
  }
  // Chromium may bring this copy of the page back in place of a later reload.
  addEventListener("pageshow", (event) => event.persisted && reload());
  return reload();
}

/** Where the host sends the headers itself, the worker only serves for use offline. */
async function keepForOffline() {
  sessionStorage.removeItem(kReloads);
  await navigator.serviceWorker.register("service_worker.js");
}

async function start() {
  if (obstacle()) return say(obstacle());
  say("Loading…");
  // A private window, a frame and a plain http:// address may each lack or forbid the worker.
  if (!window.crossOriginIsolated && await isolate().catch(() => false)) return;
  keepForOffline().catch(console.warn);
  await (await import("./services.js")).runProgram(say);
}

start().catch((error) => {
  if (error instanceof WebAssembly.CompileError) return say("This browser lacks WebAssembly SIMD. " + kNewer);
  say("LLM Explorer cannot start: " + error.message +
      ". Check the network, allow this site to keep data, and reload the page.");
});
