// Keeps the site for use offline, and adds the headers that threads need. packaging/make-site puts kVersion and kFiles
// before this. A new version takes over once all of the site's tabs are closed, so that no page mixes two.

const kPrefix = `llm-explorer ${registration.scope} `;
const kProgram = kPrefix + kVersion;
const kOthers = kPrefix + "others";  // settings and decks

async function install() {
  const cache = await caches.open(kProgram);
  await cache.addAll(kFiles.map((name) => new Request(name, {cache: "no-cache"})));
}

async function removeOldVersions() {
  for (const name of await caches.keys()) {
    if (name.startsWith(kPrefix) && name !== kProgram && name !== kOthers) await caches.delete(name);
  }
}

/** The program comes from the cache. What a lecturer may change comes from the host, if that answers. */
async function find(request) {
  const address = new URL(request.url);
  address.hash = address.search = "";
  const own = await (await caches.open(kProgram)).match(address.href.replace(/\/$/, "/index.html"));
  if (own) return own;
  const others = await caches.open(kOthers);
  try {
    const response = await fetch(request);
    if (response.status === 200) others.put(request, response.clone()).catch(console.warn);
    return response;
  } catch (error) {
    return await others.match(request) ?? Response.error();
  }
}

function isolated(response) {
  if (response.status === 0) return response;
  const headers = new Headers(response.headers);
  headers.set("Cross-Origin-Opener-Policy", "same-origin");
  headers.set("Cross-Origin-Embedder-Policy", "require-corp");
  return new Response(response.body, {status: response.status, statusText: response.statusText, headers});
}

addEventListener("install", (event) => event.waitUntil(install()));
addEventListener("activate", (event) => event.waitUntil(removeOldVersions()));
addEventListener("fetch", (event) => {
  const {request} = event;
  // Models pass by, since the program keeps them itself. So do a course's own pages in the same folder.
  if (request.cache === "no-store" || !request.url.startsWith(registration.scope)) return;
  const name = new URL(request.url).pathname.slice(new URL(registration.scope).pathname.length);
  if (name === "" || kFiles.includes(name) || name.endsWith(".json")) event.respondWith(find(request).then(isolated));
});
