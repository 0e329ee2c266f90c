// Decodes a JPEG in two calls, so that the program can refuse its size before it makes room for the pixels.

const kJpegInJson = /"(\/9j\/[\w+/]+=*)"/g;  // in base64

/** A JPEG's segments, without the Exif that would turn it, and then its coded pixels. */
function split(jpeg) {
  const [kExif, kStartOfScan] = [0xE1, 0xDA];
  const segments = [jpeg.subarray(0, 2)];
  let at = 2;
  while (at + 4 <= jpeg.length && jpeg[at + 1] !== kStartOfScan) {
    const end = at + 2 + jpeg[at + 2] * 256 + jpeg[at + 3];
    if (jpeg[at + 1] !== kExif) segments.push(jpeg.subarray(at, end));
    at = end;
  }
  return {segments, scan: jpeg.subarray(at)};
}

function decode(...parts) {
  return createImageBitmap(new Blob(parts)).catch(() => null);
}

export class Pictures {
  #decoded = new Map();
  #prepared = [];
  #lastId = 0;

  /** For a program that cannot wait: decodes a file that is a JPEG, or those inside a deck, before it asks. */
  async prepare(file) {
    const inside = file[0] === 0xFF ? [] : [...new TextDecoder().decode(file).matchAll(kJpegInJson)];
    const jpegs = inside.map(([, text]) => Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)));
    for (const {segments, scan} of (file[0] === 0xFF ? [file] : jpegs).map(split))
      this.#prepared.push({scan, bitmap: await decode(...segments, scan)});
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
        // The program has taken the metadata out, so a prepared picture is known by its pixels.
        const {scan} = split(bytes);
        const prepared = this.#prepared.find((other) => scan.every((byte, at) => byte === other.scan[at]));
        return prepared ? this.#describe(prepared.bitmap) :
                          decode(bytes.slice()).then((bitmap) => this.#describe(bitmap));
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
