// The one real text field, which the program lays over whichever of its boxes is being typed in.

/** These keep their meaning for the program while the user types. */
const kPassedOn = new Set(["Escape", "F5", "PageUp", "PageDown", "Tab"]);


export class TextField {
  #element;
  #input;
  #wake;
  #opener = null;  // what had the focus before
  #kind = "line";
  #isEdited = false;
  #hasLeft = false;
  #isEntered = false;

  constructor(element, input, wake) {
    this.#element = element;
    this.#input = input;
    this.#wake = wake;
    element.addEventListener("input", () => this.#change());
    element.addEventListener("keydown", (event) => this.#pressKey(event));
    element.addEventListener("blur", () => {
      if (element.hidden || !document.hasFocus()) return;
      this.#hasLeft = true;
      wake();
    });
  }

  services() {
    return {editText: (field) => this.#edit(field), hideTextField: () => this.#hide()};
  }

  #isSingleLine() {
    return this.#kind === "line";
  }

  #change() {
    const element = this.#element;
    if (this.#isSingleLine() && element.value.includes("\n")) element.value = element.value.replaceAll("\n", " ");
    this.#isEdited = true;
    this.#wake();
  }

  #pressKey(event) {
    if (event.isComposing || event.keyCode === 229) return;  // an input method's
    const hasCtrl = event.ctrlKey || event.metaKey;
    if (kPassedOn.has(event.key) || (hasCtrl && event.key === "s")) {
      event.preventDefault();
      this.#input.tap(hasCtrl ? "S" : event.key, event);
    } else if (event.key === "Enter" && this.#kind === "wrapped" && (hasCtrl || event.shiftKey)) {
      event.preventDefault();
      this.#insert("\n");
    } else if (event.key === "Enter" && (this.#kind !== "lines" || hasCtrl)) {
      event.preventDefault();
      if (event.shiftKey) return;  // which never ends the typing
      this.#hasLeft = this.#isEntered = true;
      this.#wake();
    }
  }

  #insert(text) {
    this.#element.setRangeText(text, this.#element.selectionStart, this.#element.selectionEnd, "end");
    this.#change();
  }

  /** The program may change the text under the field, as when it finds a better example. Typing still replaces it. */
  #replace(text) {
    const element = this.#element;
    const isAllSelected =
        element.value !== "" && element.selectionEnd - element.selectionStart === element.value.length;
    element.value = text;
    if (isAllSelected) element.select();
  }

  #start({kind, text, before}) {
    const element = this.#element;
    this.#kind = kind;
    element.hidden = false;
    element.value = text;

    element.className = this.#isSingleLine() ? "single" : "";
    if (document.activeElement !== element) this.#opener = document.activeElement;
    element.focus({preventScroll: true});
    // Notes are added to; a name or a sentence is more often replaced.
    element.setSelectionRange(kind === "lines" ? before.length : 0, kind === "lines" ? before.length : text.length);
    this.#isEdited = this.#hasLeft = this.#isEntered = false;
  }

  #edit(field) {
    const element = this.#element;
    if (field.starts) this.#start(field);
    if (!this.#isEdited && element.value !== field.text) this.#replace(field.text);
    if (field.early) this.#insert(field.early);

    const [left, top, width, height] = field.rect.map((pixels) => `${pixels / this.#input.scale}px`);
    const unit = field.scale / this.#input.scale;
    Object.assign(element.style, {
      left,
      top,
      width,
      height,
      color: field.ink,
      background: field.paper,
      borderColor: field.frame,
      borderRadius: `${6 * unit}px`,
      padding: `${4 * unit}px ${7 * unit}px`,
      fontSize: `${Math.max(14 * unit, this.#input.isTouch ? 16 : 0)}px`,  // an iPhone zooms in on smaller type
    });
    const state =
        {text: element.value, is_edited: this.#isEdited, has_left: this.#hasLeft, is_entered: this.#isEntered};
    this.#isEdited = this.#isEntered = false;
    return state;
  }

  #hide() {
    const hasFocus = document.activeElement === this.#element;
    this.#element.hidden = true;
    if (hasFocus) (this.#opener?.closest("#mirror") ? this.#opener : this.#input).focus();
  }
}
