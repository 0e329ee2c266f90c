// What this browser can give the program: threads and memory.

const kPage = 2 ** 16;  // of WebAssembly's memory, in bytes
const kMegabyte = 2 ** 20;

/** Also every browser on an iPhone or an iPad. */
export const kIsSafari = navigator.vendor === "Apple Computer, Inc.";

/** Before version 17, Safari has WebGL only on the page's own thread. */
export function canUseThreads() {
  const context =
      crossOriginIsolated && window.SharedArrayBuffer ? new OffscreenCanvas(1, 1).getContext("webgl2") : null;
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return context !== null;
}

/**
 * As much as the browser grants, with its `limit` in bytes. Some iPhones refuse a large maximum, and Safari 26.2
 * crashes when memory grows under several threads, so there it is all asked for at once.
 */
export function makeMemory(hasThreads) {
  // A browser says only roughly how much memory the device has, if at all. The page may take half.
  const share = (navigator.deviceMemory ?? Infinity) * 512 * kMegabyte;
  const isFixed = kIsSafari && hasThreads;
  for (let megabytes = isFixed ? 1024 : 2048;; megabytes /= 2) {
    try {
      const [initial, maximum] = [isFixed ? megabytes : 64, megabytes].map((size) => size * kMegabyte / kPage);
      return {
        memory: new WebAssembly.Memory({initial, maximum, shared: true}),
        limit: Math.min(maximum * kPage, share)
      };
    } catch (error) {
      if (megabytes <= 256) throw new Error("the browser gives it too little memory. Close some tabs");
    }
  }
}
