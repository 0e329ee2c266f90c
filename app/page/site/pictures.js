// Decodes a JPEG in two calls, so that the program can refuse its size before it makes room for the pixels.

export class Pictures {
  #decoded = new Map();
  #lastId = 0;

  services() {
    return {
      decodePicture: async (nothing, bytes) => {
        const bitmap = await createImageBitmap(new Blob([bytes.slice()])).catch(() => null);
        if (!bitmap) return null;
        const id = ++this.#lastId;
        this.#decoded.set(id, bitmap);
        setTimeout(() => this.#decoded.delete(id), 60_000);  // in case it is refused
        return {id, width: bitmap.width, height: bitmap.height};
      },
      takePixels: (id, bytes) => {
        const bitmap = this.#decoded.get(id);
        const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
        context.drawImage(bitmap, 0, 0);
        bytes.set(context.getImageData(0, 0, bitmap.width, bitmap.height).data);
        bitmap.close();
      },
    };
  }
}
