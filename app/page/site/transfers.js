// Downloads, for core/transport/fetch. The program pulls each piece, so a model is never in memory as a whole.

const kPatience = 30_000;   // in milliseconds, without a byte
const kLongestPiece = 100;  // in milliseconds, so that progress shows on a slow line

/** One that fills a buffer of ours leaves no pieces for the garbage collector. Safari has only the other kind. */
function readerOf(stream) {
  try {
    return stream.getReader({mode: "byob"});
  } catch (error) {
    return stream.getReader();
  }
}

class Transfer {
  #controller = new AbortController();
  #reader = null;
  #next = null;                                    // a read that is under way
  #rest = new Uint8Array(1 << 20).subarray(0, 0);  // what the last read brought, and the program has not taken

  async start({url, method, from}, signal) {
    // Asking for a range also keeps a host from compressing the file, which would hide its size.
    const headers = from > 0 || method === "HEAD" ? {Range: `bytes=${from}-`} : {};
    const options = {method, headers, cache: "no-store", signal: this.#controller.signal};
    const response = await this.#await(fetch(url, options), signal, "no answer came");
    this.#reader = response.body && readerOf(response.body);
    return {status: response.status, headers: Object.fromEntries(response.headers)};
  }

  async read(bytes, signal) {
    const deadline = new Promise((resolve) => setTimeout(resolve, kLongestPiece, {done: true}));
    let filled = 0;
    while (filled < bytes.length) {
      if (this.#rest.length === 0) {
        this.#next ??= this.#reader.read(new Uint8Array(this.#rest.buffer));
        // What has arrived is handed over first. A failure then comes with the next call.
        const {done, value} = await (filled > 0 ? Promise.race([this.#next.catch(() => ({done: true})), deadline]) :
                                                  this.#await(this.#next, signal, "the connection broke off"));
        if (done) break;
        this.#rest = value;
        this.#next = null;
      }
      const piece = this.#rest.subarray(0, bytes.length - filled);
      bytes.set(piece, filled);
      filled += piece.length;
      this.#rest = this.#rest.subarray(piece.length);
    }
    return filled;
  }

  end() {
    this.#controller.abort();
  }

  async #await(promise, signal, failure) {
    const timer = setTimeout(() => this.end(), kPatience);
    signal.onabort = () => this.end();
    try {
      return await promise;
    } catch (error) {
      throw new Error(failure);
    } finally {
      clearTimeout(timer);
    }
  }
}

export class Transfers {
  #open = new Map();
  #lastId = 0;
  #onWeights;

  /** `onWeights` is called as a model's weights start to arrive. */
  constructor(onWeights = () => {}) {
    this.#onWeights = onWeights;
  }

  services() {
    return {
      startTransfer: async (request, bytes, signal) => {
        const transfer = new Transfer();
        const response = await transfer.start(request, signal);
        if (request.method === "GET" && request.url.endsWith(".safetensors")) this.#onWeights();
        this.#open.set(++this.#lastId, transfer);
        return {id: this.#lastId, ...response};
      },
      readTransfer: (id, bytes, signal) => this.#open.get(id).read(bytes, signal),
      endTransfer: (id) => {
        this.#open.get(id)?.end();
        this.#open.delete(id);
      },
    };
  }
}
