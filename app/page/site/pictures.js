// Decodes a JPEG in two calls, so that the program can refuse its size before it makes room for the pixels.

const kJpegInJson = /"(\/9j\/[\w+/]+=*)"/g;  // in base64

function decode(bytes) {
  return createImageBitmap(new Blob([bytes.slice()])).catch(() => null);
}

export class Pictures {
  #decoded = new Map();
  #prepared = [];
  #lastId = 0;

  /** For a program that cannot wait: decodes a file that is a JPEG, or those inside a deck, before it asks. */
  async prepare(file) {
    const inside = file[0] === 0xFF ? [] : [...new TextDecoder().decode(file).matchAll(kJpegInJson)];
    const jpegs = inside.map(([, text]) => Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)));
    for (const bytes of file[0] === 0xFF ? [file] : jpegs) this.#prepared.push({bytes, bitmap: await decode(bytes)});
  }

  #describe(bitmap) {
    if (!bitmap) return null;
    const id = ++this.#lastId;
    this.#decoded.set(id, bitmap);
    setTimeout(() => this.#decoded.delete(id), 60_000);
    return {id, width: bitmap.width, height: bitmap.height};
  }

  services() {
    return {
      decodePicture: (nothing, bytes) => {
        const isSame = (other) => other.length === bytes.length && other.every((byte, at) => byte === bytes[at]);
        const prepared = this.#prepared.find((picture) => isSame(picture.bytes));
        return prepared ? this.#describe(prepared.bitmap) : decode(bytes).then((bitmap) => this.#describe(bitmap));
      },
      takePixels: (id, bytes) => {
        const bitmap = this.#decoded.get(id);
        const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
        context.drawImage(bitmap, 0, 0);
        bytes.set(context.getImageData(0, 0, bitmap.width, bitmap.height).data);
        this.#decoded.delete(id);
      },
    };
  }
}
