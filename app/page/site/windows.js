// The full screen, and the second window that shows the lecturer's notes.

export class Windows {
  #input;
  #wake;
  #wantsFullScreen = false;
  #side = null;

  constructor(input, wake) {
    this.#input = input;
    this.#wake = wake;
    // The browser keeps the Esc that ends its full screen. It also ends that when a second window opens.
    document.addEventListener("fullscreenchange", () => {
      if (this.#wantsFullScreen && !document.fullscreenElement && !this.#side) input.tap("Escape");
    });
    // It grants the full screen only soon after a click or a key.
    addEventListener("pointerup", () => this.#fillScreen());
    addEventListener("keydown", (event) => ["Escape", "n", "N"].includes(event.key) || this.#fillScreen());
    addEventListener("pagehide", () => this.#side?.close());
  }

  services() {
    return {
      setFullScreen: (isWanted) => {
        this.#wantsFullScreen = isWanted;
        this.#fillScreen();
        if (!isWanted && document.fullscreenElement) document.exitFullscreen();
      },
      openSideWindow: (title) => this.#open(title),
      closeSideWindow: () => {
        this.#side.close();
        this.#side = null;
      },
      sideWindowSize: () => {
        const {closed, innerWidth, innerHeight, devicePixelRatio} = this.#side;
        return closed ? null : [innerWidth, innerHeight].map((length) => Math.round(length * devicePixelRatio));
      },
      showInSideWindow: ([width, height], bytes) => {
        const canvas = this.#side.document?.querySelector("canvas");
        if (!canvas) return;
        Object.assign(canvas, {width, height});
        canvas.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(bytes), width, height), 0, 0);
      },
    };
  }

  /** Where the browser refuses, the presentation fills the window. */
  #fillScreen() {
    if (this.#wantsFullScreen && !document.fullscreenElement)
      document.documentElement.requestFullscreen?.().catch(() => {});
  }

  #open(title) {
    this.#side = open("", "", "popup,width=960,height=560");
    if (!this.#side)
      throw new Error("The browser blocked the notes' window. Allow pop-ups for this site, and press N.");
    const {document} = this.#side;
    document.title = title;
    const canvas = document.body.appendChild(document.createElement("canvas"));
    Object.assign(canvas.style, {position: "fixed", inset: 0, width: "100%", height: "100%"});
    this.#input.listenToKeys(this.#side);
    this.#side.addEventListener("resize", this.#wake);
  }
}
