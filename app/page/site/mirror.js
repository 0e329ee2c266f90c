// The screen as real elements, for screen readers and the keyboard. app/views/screen_html.cpp writes their HTML.

const kPause = 400;  // in milliseconds without a change, before news is read out
const kNudges = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1
};

function keyOf(node) {
  return `${node.nodeName} ${node.dataset?.id ?? ""}`;
}

/** Makes `node` equal `wanted`. What stays is left in place, so that the focus and the reader keep theirs. */
function morph(node, wanted) {
  const old = new Map();
  for (const child of node.childNodes) old.set(keyOf(child), [...old.get(keyOf(child)) ?? [], child]);
  const children = [...wanted.childNodes].map((next) => {
    const own = old.get(keyOf(next))?.shift();
    if (!own) return next;
    if (own.nodeValue !== next.nodeValue) own.nodeValue = next.nodeValue;
    for (const {name} of [...own.attributes ?? []]) {
      if (name !== "style" && !next.hasAttribute(name)) own.removeAttribute(name);
    }
    for (const {name, value} of next.attributes ?? []) {
      if (own.getAttribute(name) !== value) own.setAttribute(name, value);
    }
    if (own.type === "range") own.value = next.value;
    morph(own, next);
    return own;
  });
  for (const child of [...old.values()].flat()) child.remove();
  children.forEach((child, at) => {
    if (node.childNodes[at] !== child) node.insertBefore(child, node.childNodes[at] ?? null);
  });
}

export class Mirror {
  #root;
  #news;
  #input;
  #request;
  #announced = null;  // by id
  #timer = 0;

  constructor(root, news, input, request) {
    this.#root = root;
    this.#news = news;
    this.#input = input;
    this.#request = request;
    root.addEventListener("focusin", ({target}) => request({type: "focus", id: target.dataset.id}));
    root.addEventListener("focusout", () => request({type: "focus", id: ""}));
    root.addEventListener("click", ({target}) => this.#press(target.closest("button"), 0));
    // A phone's screen reader moves a slider without keys.
    root.addEventListener("input", ({target}) => this.#press(target, Math.sign(target.value - target.defaultValue)));
    root.addEventListener("keydown", (event) => this.#pressKey(event));
    root.addEventListener("keyup", (event) => input.releaseKey(event));
  }

  services() {
    return {mirror: (screen) => this.#show(screen)};
  }

  #press(element, direction) {
    if (element) this.#request({type: "press", id: element.dataset.id, direction});
  }

  /** A letter is a command only while the picture has the focus, so that dictation sets none off. */
  #pressKey(event) {
    const {key, target} = event;
    const isChord = event.ctrlKey || event.metaKey;
    if (target.localName === "button" && (key === "Enter" || key === " ")) return;  // the browser clicks it
    if (key.length === 1 && key !== " " && !isChord) return;
    if (target.type === "range" && key in kNudges) {
      event.preventDefault();
      const goesDown = target.dataset.id.endsWith("/scrollbar") && ["ArrowUp", "ArrowDown"].includes(key);
      return this.#press(target, goesDown ? -kNudges[key] : kNudges[key]);
    }
    this.#request({type: "focus", id: target.dataset.id});
    this.#input.pressKey(event);
  }

  #show({html, scale, is_settled: isSettled, takes_pinch: takesPinch, language, words}) {
    document.documentElement.lang = language === "zh" ? "zh-Hans" : language;
    for (const element of document.querySelectorAll("[data-named]")) element.ariaLabel = words[element.dataset.named];
    document.getElementById("own-tab").textContent = words.own_tab;

    // Where two fingers mean nothing to the program, they magnify the page.
    document.getElementById("canvas").style.touchAction = takesPinch ? "none" : "pinch-zoom";

    const focused = this.#root.contains(document.activeElement) ? document.activeElement : null;
    const wanted = Object.assign(document.createElement("template"), {innerHTML: html});
    morph(this.#root, wanted.content);
    // A magnifier follows the focus to its place in the picture.
    for (const element of this.#root.querySelectorAll("[data-rect]")) {
      const [left, top, width, height] =
          element.dataset.rect.split(" ").map((units) => `${units * scale / this.#input.scale}px`);
      Object.assign(element.style, {left, top, width, height});
    }
    // If what had the focus has gone, reading goes on from the top of what has come.
    if (focused && document.activeElement !== focused)
      (focused.isConnected ? focused : this.#root.querySelector("h2, button"))?.focus({preventScroll: true});

    clearTimeout(this.#timer);
    if (isSettled || !this.#announced) {
      this.#timer = setTimeout(() => this.#announce(), kPause);
    } else {
      this.#announce(/*waits=*/ true);
    }
  }

  /** Each new number of a download is no news. */
  static #wordsOf(element) {
    return element.dataset.id.startsWith("banner") ? element.textContent.replace(/\d+/g, "") : element.textContent;
  }

  #fresh() {
    return [...this.#root.querySelectorAll("[data-news]")].filter(
        (element) => this.#announced?.get(element.dataset.id) !== Mirror.#wordsOf(element));
  }

  /**
   * A new title, verdict or message is read out unasked. So is a new prediction, once it no longer `waits` to settle.
   */
  #announce(waits = false) {
    const fresh = this.#fresh().filter(({dataset}) => !waits || dataset.id !== "likeliest");
    const likeliest = this.#announced?.get("likeliest");
    const all = [...this.#root.querySelectorAll("[data-news]")];
    this.#announced = new Map(all.map((element) => [element.dataset.id, Mirror.#wordsOf(element)]));
    if (waits) this.#announced.set("likeliest", likeliest);
    if (fresh.length === 0) return;
    this.#news.replaceChildren(
        ...fresh.map(({textContent}) => Object.assign(document.createElement("p"), {textContent})));
  }
}
