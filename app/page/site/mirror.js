// The screen's prose and buttons as real elements, for screen readers. Text goes in only as text.

const kTags = {
  heading: "h2",
  paragraph: "p",
  news: "p",
  button: "button"
};

export class Mirror {
  #root;
  #news;
  #press;
  #announced = new Set();

  constructor(root, news, press) {
    this.#root = root;
    this.#news = news;
    this.#press = press;
  }

  services() {
    return {mirror: (passages) => this.#show(passages)};
  }

  #make({kind, id}) {
    const element = document.createElement(kTags[kind]);
    element.dataset.id = id;
    if (kind === "button") element.onclick = () => this.#press(id);
    return element;
  }

  /** Elements that stay are left in place, so that the reader keeps its own. */
  #show(passages) {
    const keyOf = (tag, id) => `${tag} ${id}`;
    const old = new Map([...this.#root.children].map((child) => [keyOf(child.localName, child.dataset.id), child]));
    const elements = passages.map((passage) => {
      const key = keyOf(kTags[passage.kind], passage.id);
      const element = old.get(key) ?? this.#make(passage);
      old.delete(key);
      if (element.textContent !== passage.text) element.textContent = passage.text;
      return element;
    });
    for (const child of [...this.#root.children]) {
      if (!elements.includes(child)) child.remove();
    }
    elements.forEach((element, at) => {
      if (this.#root.children[at] !== element) this.#root.insertBefore(element, this.#root.children[at] ?? null);
    });
    this.#announce(passages);
  }

  /** A new title, verdict or message is read out unasked, but not each new number of a download. */
  #announce(passages) {
    const texts = passages.filter(({kind}) => kind === "heading" || kind === "news").map(({text}) => text);
    const wordsOf = (text) => text.replace(/\d+ of/, "");
    const fresh = texts.filter((text) => !this.#announced.has(wordsOf(text)));
    this.#announced = new Set(texts.map(wordsOf));
    if (fresh.length > 0) this.#news.textContent = fresh.join(" ");
  }
}
