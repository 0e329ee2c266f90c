// Keeps the site for use offline, and adds the headers that threads need. packaging/make-site puts kVersion, kHashes
// and kProgramName before this. A new version takes over once all of the site's tabs are closed, so that no page mixes
// two.

const kPrefix = `llm-explorer ${registration.scope} `;
const kProgram = kPrefix + kVersion;
const kOthers = kPrefix + "others";  // settings, decks and a lesson folder
const kSettings = "settings.json";
const kPatience = 3000;  // in milliseconds without a byte, before a kept copy is used

/** The browser refuses any other contents, such as another version's while the site is being uploaded. */
function checked(name) {
  return new Request(name, {cache: "reload", integrity: kHashes.get(name)});
}

/** One build of the program, and the languages that the visitor has used. Another is fetched once it is chosen. */
async function neededFiles() {
  const used = [];
  for (const version of (await caches.keys()).filter((name) => name.startsWith(kPrefix)))
    used.push(...(await (await caches.open(version)).keys()).map(({url}) => url.split("/").pop()));
  return [...kHashes.keys()].filter((name) => {
    if (name.startsWith("llm-explorer")) return name.startsWith(kProgramName + ".");
    return !name.startsWith("words-") || used.includes(name);
  });
}

/** It keeps all of those or none. After a failure the browser tries again at the next visit. */
async function install() {
  const names = await neededFiles();
  await (await caches.open(kProgram)).addAll(names.map(checked));
  await refresh(new Request(kSettings, {cache: "no-cache"}), () => {});
}

async function removeOldVersions() {
  for (const name of await caches.keys()) {
    if (name.startsWith(kPrefix) && name !== kProgram && name !== kOthers) await caches.delete(name);
  }
}

async function findProgramFile(name) {
  const cache = await caches.open(kProgram);
  if (!await cache.match(name)) await cache.add(checked(name));
  return cache.match(name);
}

/** A host in trouble may send a page in the file's place. */
function isFile(response) {
  return response.status === 200 && !response.headers.get("content-type")?.startsWith("text/html");
}

/** Gives the host's answer, and keeps it if it is the whole file. */
async function refresh(request, onPiece) {
  try {
    const response = await fetch(request);
    if (!isFile(response)) return response;
    const watch = new TransformStream({transform: (piece, rest) => (onPiece(), rest.enqueue(piece))});
    const whole = new Response(await new Response(response.body.pipeThrough(watch)).blob(), response);
    await (await caches.open(kOthers)).put(request, whole.clone()).catch(console.warn);
    return whole;
  } catch (error) {
    return Response.error();
  }
}

/** What a lecturer may change comes from the host, unless that fails or falls silent and there is a copy. */
async function findLecturersFile(event, name) {
  const others = await caches.open(kOthers);
  const kept = await others.match(event.request);
  let timer = 0;
  let waitAgain = null;
  const silence = new Promise((resolve) => {
    waitAgain = () => {
      clearTimeout(timer);
      timer = setTimeout(resolve, kPatience, kept);
    };
  });
  waitAgain();
  const answer = refresh(event.request, waitAgain);
  event.waitUntil(answer);  // a late one serves the next visit
  if (!kept) return answer;
  const response = await Promise.race([answer, silence]);
  const isWithdrawn = name !== kSettings && [404, 410].includes(response.status);
  if (isWithdrawn) await others.delete(event.request);
  return isFile(response) || isWithdrawn ? response : kept;
}

function isolated(response) {
  if (response.status === 0) return response;
  const headers = new Headers(response.headers);
  headers.set("Cross-Origin-Opener-Policy", "same-origin");
  headers.set("Cross-Origin-Embedder-Policy", "require-corp");
  // With this one, Chromium also gives threads to a frame in another site's page.
  headers.set("Document-Isolation-Policy", "isolate-and-require-corp");
  return new Response(response.body, {status: response.status, statusText: response.statusText, headers});
}

addEventListener("install", (event) => event.waitUntil(install()));
addEventListener("activate", (event) => event.waitUntil(removeOldVersions()));
addEventListener("fetch", (event) => {
  const {request} = event;
  // Models pass by, since the program keeps them itself. So do a course's own pages in the same folder.
  if (request.cache === "no-store" || !request.url.startsWith(registration.scope)) return;
  const name = new URL(request.url).pathname.slice(new URL(registration.scope).pathname.length) || "index.html";
  if (kHashes.has(name)) return event.respondWith(findProgramFile(name).then(isolated));
  if (/\.(json|txt)$/.test(name)) event.respondWith(findLecturersFile(event, name).then(isolated));
});
