// A menu as real elements, so that a finger scrolls it and a screen reader reads it. app/ui/web/popup_menu.cpp is the
// other half, and writes the items' HTML.

const kMargin = 8;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export class Menu {
  #dialog;
  #input;
  #wake;
  #choice = null;

  constructor(dialog, input, wake) {
    this.#dialog = dialog;
    this.#input = input;
    this.#wake = wake;
    dialog.addEventListener("cancel", () => this.#close(false));

    dialog.addEventListener("click", ({target}) => target === dialog && this.#close(false));
    dialog.addEventListener("keydown", (event) => this.#pressKey(event));
  }

  services() {
    return {
      openMenu: (menu) => this.#open(menu),
      takeMenuChoice: () => this.#choice,
    };
  }

  #close(choice) {
    this.#choice = choice;
    this.#dialog.close();
    this.#dialog.replaceChildren();
    this.#wake();
  }

  #pressKey(event) {
    const stops = [...this.#dialog.querySelectorAll("button, input")];
    const isTyping = event.target.localName === "input";
    const step = {ArrowDown: 1, ArrowUp: -1, ArrowRight: isTyping ? 0 : 1, ArrowLeft: isTyping ? 0 : -1}[event.key];
    if (event.isComposing || event.keyCode === 229) return;  // an input method's
    if (step) stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
    if (isTyping && event.key === "Enter") this.#close(event.target.value);
    if (step || (isTyping && event.key === "Enter")) event.preventDefault();
  }

  /** A heading names the group of items that follows it. */
  #makeList(items) {
    const list = make("div", {role: "menu", ariaLabel: this.#dialog.ariaLabel});
    let group = list;
    items.forEach(({label, detail, is_heading: isHeading, checked, compact}, at) => {
      const name = make("span", {innerHTML: label});
      if (isHeading) {
        name.ariaHidden = true;
        group = list.appendChild(make("div", {role: "group", ariaLabel: name.textContent}, name));
        return;
      }
      const isChoice = checked || compact;
      const item =
          make("button", {role: isChoice ? "menuitemradio" : "menuitem", className: compact ? "compact" : ""}, name);
      if (isChoice) item.ariaChecked = checked;
      if (detail) item.append(" ", make("small", {innerHTML: detail}));
      item.onclick = () => this.#close(at);
      group.append(item);
    });
    return list;
  }

  #open({items, prompt, under, scale, colors}) {
    const dialog = this.#dialog;
    this.#choice = null;
    const box = prompt === null ?
        null :
        make("input", {id: "prompt", placeholder: prompt, ariaLabel: prompt, autocomplete: "off"});
    const hasItems = items.some((item) => !item.is_heading);
    dialog.replaceChildren(make("div", {}, ...hasItems ? [this.#makeList(items)] : [], ...box ? [box] : []));
    for (const [name, color] of Object.entries(colors)) dialog.style.setProperty("--" + name, color);
    dialog.style.setProperty("--unit", `${scale / this.#input.scale}px`);
    dialog.className = items.filter((item) => item.compact).length > 24 ? "wide" : "";
    dialog.showModal();

    const [left, top, bottom] = under.map((pixels) => pixels / this.#input.scale);
    const goesUp = top > 0.6 * innerHeight;
    const room = Math.max(200, goesUp ? top : innerHeight - bottom);
    dialog.style.left = "0";
    dialog.style.maxHeight = `${Math.min(room, innerHeight) - 2 * kMargin}px`;
    const {offsetWidth: width, offsetHeight: height} = dialog;
    const within = (start, most) => `${Math.max(kMargin, Math.min(start, most - kMargin))}px`;
    dialog.style.left = within(left, innerWidth - width);
    dialog.style.top = within(goesUp ? top - height - 4 : bottom + 4, innerHeight - height);
    // A phone's keyboard would cover the items.
    (box && !(hasItems && this.#input.isTouch) ? box : dialog.querySelector("button"))?.focus();
  }
}
