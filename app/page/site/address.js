// What the page's address asks for. Anyone may have written it.

const kLargestDeck = 256 * 2 ** 20;
const kShippedDecks = ["attention-10", "transformer-45"];

const kQuery = new URLSearchParams(location.search);
export const kIsEmbedded = kQuery.has("embed");
export const kLinkLanguage = kQuery.get("language") ?? "";
export const kReports = kQuery.has("report");

/** The same scene with the whole shell, for a page that is in a frame. */
export function ownTabAddress() {
  const address = new URL(location.href);
  address.searchParams.delete("embed");
  return address.href;
}

async function fetchDeck(name, site, files) {
  if (kShippedDecks.includes(name)) return {type: "deck", name};
  const problem = (text) => ({type: "problem", text: `The deck ${name.slice(0, 100)} ${text}`});
  const address = await Promise.resolve().then(() => new URL(name, site)).catch(() => null);
  if (address?.origin !== location.origin || !address.pathname.endsWith(".json"))
    return problem("is not a .json file of this site, and a link opens no other. Download it, and use Menu, Open.");
  try {
    const response = await fetch(address, {cache: "no-cache", mode: "same-origin"});
    if (!response.ok) return problem(`is not on this site (HTTP ${response.status}). Check the link.`);
    if (response.headers.get("content-length") > kLargestDeck) return problem("is larger than the limit of 256 MiB.");
    return {type: "deck", file: await files.hold(await response.blob(), address.pathname.split("/").pop())};
  } catch (error) {
    return problem("cannot be downloaded. Check the network, and reload the page.");
  }
}

/** Gives requests for the program. Without a `site`, it reads only the fragment. */
export async function readAddress(site, files) {
  const requests = [];
  const deck = kQuery.get("deck");
  if (site && deck) requests.push(await fetchDeck(deck, site, files));
  if (location.hash.length > 1) requests.push({type: "link", fragment: location.hash.slice(1)});
  // A reload then goes on from where the user is, and not from the link. A frame keeps nothing, and starts afresh.
  const query = location.search.slice(1).split("&").filter((part) => !part.startsWith("language=")).join("&");
  if (!kIsEmbedded) history.replaceState(null, "", location.pathname + (query && "?" + query));
  return requests;
}
