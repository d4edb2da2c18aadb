// A step's reasoning. It is folded, and grows while it is open.
import { el, fold, perFrame } from "../dom.js";
import { icon } from "../icons.js";
import { prose } from "../printable.js";

export class Reasoning {
  text = "";
  #words = el("div", { class: "words", dir: "auto" });
  #paintSoon = perFrame(() => this.#words.isConnected && this.#paint(), () => this.text.length);
  node = fold("reasoning", [icon("chevron"), "Reasoning"], () => [this.#paint()]);

  /** @param {string} text */
  show(text) {
    this.text = text;
    this.#paintSoon();
  }

  #paint() {
    this.#words.replaceChildren(prose(this.text.trim()));
    return this.#words;
  }
}
