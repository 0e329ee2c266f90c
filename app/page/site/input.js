// Collects what the user does to the canvas, until the program takes it. Places are in the canvas's own pixels.

/** Where ImGui's name for a key is not the browser's. */
const kKeyNames = {
  " ": "Space",
  ArrowLeft: "LeftArrow",
  ArrowRight: "RightArrow",
  ArrowUp: "UpArrow",
  ArrowDown: "DownArrow",
};
/** With Ctrl, these are the program's, and all others the browser's. Pasting has an event of its own. */
const kChords = new Set(["E", "O", "S", "Y", "Z"]);
const kMostPixels = 4096 * 2304;

function keyName(event) {
  if (event.key in kKeyNames) return kKeyNames[event.key];
  if (event.key.length > 1) return event.key;
  // On a keyboard of another script, a chord goes by the key's place.
  return /^[a-z0-9]$/i.test(event.key) ? event.key.toUpperCase() : event.code.replace(/^Key/, "");
}

export class Input {
  /** The canvas's pixels for each of the page's. */
  scale = 1;
  isTouch = false;
  #canvas;
  #wake;
  #canWait;
  #events = [];
  #fingers = new Map();
  #pinch = null;  // the distance between two fingers
  #pasted = null;

  /** `canWait` says whether the program can wait for a promise. */
  constructor(canvas, wake, canWait) {
    this.#canWait = canWait;
    this.#canvas = canvas;
    this.#wake = wake;
    this.#followSize();
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", (event) => this.#release(event));
    canvas.addEventListener("pointercancel", (event) => {
      this.#add({type: "leave"});  // the browser has taken the finger, so nothing is clicked
      this.#release(event);
    });
    canvas.addEventListener("pointerleave", () => this.isTouch || this.#add({type: "leave"}));
    // The click that follows a tap would land on the menu that the tap has opened.
    canvas.addEventListener("touchend", (event) => event.preventDefault());
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("wheel", (event) => this.#turn(event), {passive: false});
    this.listenToKeys(canvas);
    document.addEventListener("paste", (event) => this.#paste(event));
    addEventListener("focus", () => this.#add({type: "focus", has: true}));
    addEventListener("blur", () => this.#add({type: "focus", has: false}));
  }

  services() {
    return {
      takeInput: () => this.#take(),
      writeClipboard: (text) => {
        Promise.resolve().then(() => navigator.clipboard.writeText(text)).catch(() => prompt("Copy this:", text));
      },
      readClipboard: () => {
        const text = this.#pasted;
        this.#pasted = null;
        const ask = () => prompt("Paste it here:");
        return text ?? (this.#canWait ? navigator.clipboard.readText().catch(ask) : ask());
      },
    };
  }

  focus() {
    this.#canvas.focus({preventScroll: true});
  }

  listenToKeys(target) {
    target.addEventListener("keydown", (event) => this.pressKey(event));
    target.addEventListener("keyup", (event) => this.releaseKey(event));
  }

  releaseKey(event) {
    this.#addKey(keyName(event), false, event);
  }

  /** Presses a key and lets it go. */
  tap(name, modifiers = {}) {
    this.#addKey(name, true, modifiers);
    this.#addKey(name, false, {});
  }

  pressKey(event) {
    const name = keyName(event);
    const isChord = (event.ctrlKey || event.metaKey) && !event.altKey;
    const isTheBrowsers = isChord ? !kChords.has(name) || event.shiftKey : /^(Tab|F(?!5$)\d+)$/.test(name);
    if (isTheBrowsers || (event.altKey && event.key.length > 1)) return;
    event.preventDefault();
    // A Mac reports no release of a key that was pressed with Command.
    if (isChord) return this.tap(name, event);
    // A menu or a field may open, and take the key's release.
    this.#addKey(name, true, {shiftKey: event.shiftKey});
    this.#addKey(name, false, {shiftKey: event.shiftKey});
    if ([...event.key].length === 1) this.#add({type: "text", text: event.key});
  }

  #addKey(name, down, {ctrlKey, metaKey, shiftKey}) {
    this.#add({type: "key", name, down, ctrl: Boolean(down && (ctrlKey || metaKey)), shift: Boolean(shiftKey)});
  }

  #add(event) {
    this.#events.push(event);
    this.#wake();
  }

  #take() {
    const {width, height} = this.#canvas.getBoundingClientRect();
    const sharp = devicePixelRatio * (visualViewport?.scale ?? 1);
    this.scale = Math.min(sharp, Math.max(devicePixelRatio, Math.sqrt(kMostPixels / (width * height))));
    return {
      width: Math.round(width * this.scale),
      height: Math.round(height * this.scale),
      scale: this.scale,
      events: this.#events.splice(0),
    };
  }

  #followSize() {
    new ResizeObserver(this.#wake).observe(this.#canvas);
    visualViewport?.addEventListener("resize", this.#wake);
    // On another monitor the ratio may change while the size does not.
    const followRatio = () => {
      matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", followRatio, {once: true});
      this.#wake();
    };
    followRatio();
  }

  #pointAt(x, y) {
    this.#add({type: "move", x: x * this.scale, y: y * this.scale, touch: this.isTouch});
  }

  #fingersApart() {
    const [a, b] = this.#fingers.values();
    return Math.max(1, Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY));
  }

  #press(event) {
    this.isTouch = event.pointerType === "touch";
    this.focus();
    this.#canvas.setPointerCapture(event.pointerId);
    if (this.isTouch) this.#fingers.set(event.pointerId, event);
    if (this.#fingers.size > 1) {
      this.#pinch = this.#fingersApart();
      // Letting go of it nowhere clicks nothing.
      this.#add({type: "leave"});
      return this.#add({type: "button", button: 0, down: false});
    }
    this.#pointAt(event.clientX, event.clientY);
    this.#add({type: "button", button: event.button === 2 ? 1 : event.button === 0 ? 0 : 2, down: true});
  }

  #move(event) {
    this.isTouch = event.pointerType === "touch";
    if (this.#fingers.has(event.pointerId)) this.#fingers.set(event.pointerId, event);
    if (this.#fingers.size < 2) return this.#pinch === null && this.#pointAt(event.clientX, event.clientY);
    if (this.#canvas.style.touchAction === "pinch-zoom") return;
    const [a, b] = this.#fingers.values();
    const distance = this.#fingersApart();
    this.#pointAt((a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2);
    const kZoomOfNotch = 1.25;
    this.#add({type: "wheel", notches: Math.log(distance / this.#pinch) / Math.log(kZoomOfNotch)});
    this.#pinch = distance;
  }

  #release(event) {
    this.#fingers.delete(event.pointerId);
    if (this.#fingers.size === 0) this.#pinch = null;
    for (const button of [0, 1, 2]) this.#add({type: "button", button, down: false});
  }

  #turn(event) {
    if (event.ctrlKey) return;  // the browser's zoom
    event.preventDefault();
    const perNotch = [100, 3, 1][event.deltaMode];
    this.#add({type: "wheel", notches: -event.deltaY / perNotch});
  }

  #paste(event) {
    if (event.target.closest?.("textarea, dialog")) return;
    const text = this.#pasted = event.clipboardData.getData("text/plain");
    this.tap("V", {ctrlKey: true});
    // If nothing on screen takes it, it must not stand in for a later clipboard.
    setTimeout(() => {
      if (this.#pasted === text) this.#pasted = null;
    }, 1000);
  }
}
