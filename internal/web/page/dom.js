// Builds nodes. A string always becomes text, never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string>} attributes or just the class
 * @param {...Child} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    element.setAttribute(name, value);
  }
  return fill(element, children);
}

/**
 * Replaces an element's children, however many there are.
 * @template {Element | DocumentFragment} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
  return parent;
}

/**
 * @param {string | Record<string, string>} attributes
 * @param {(click: MouseEvent) => unknown} action
 * @param {...Child} children
 */
export function button(attributes, action, ...children) {
  const element = el("button", attributes, ...children);
  element.type = "button";
  element.addEventListener("click", action);
  return element;
}

/**
 * Returns an element of index.html.
 * @param {string} id
 */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A details element whose body is made only while it is open.
 * @param {string} className
 * @param {Child[]} summary
 * @param {() => Child[]} body
 */
export function fold(className, summary, body) {
  const inside = el("div", "inside");
  const details = el("details", className, el("summary", {}, ...summary), inside);
  details.addEventListener("toggle", () => fill(inside, details.open ? body() : []));
  return details;
}

const charactersAFrame = 3000;
const frameTime = 16; // ms

/**
 * Returns a function that runs `action` once before the next paint, however often it is called. An
 * action that makes a long text anew lets frames pass, so that its share of the time stays the same.
 * @param {() => void} action
 * @param {() => number} [characters] how many it makes anew
 */
export function perFrame(action, characters = () => 0) {
  let pending = false;
  const request = () => requestAnimationFrame(() => {
    pending = false;
    action();
  });
  return () => {
    if (pending) return;
    pending = true;
    const skipped = Math.floor(characters() / charactersAFrame);
    if (skipped > 0) setTimeout(request, skipped * frameTime);
    else request();
  };
}

/**
 * Returns a function that runs `draw` only if its arguments differ from the last ones, so that an
 * update which changes nothing leaves focus, selection and screen readers alone.
 * @template {unknown[]} Args
 * @param {(...args: Args) => void} draw
 * @returns {(...args: Args) => void}
 */
export function onChange(draw) {
  let last = "";
  return (...args) => {
    const now = JSON.stringify(args);
    if (now === last) return;
    last = now;
    draw(...args);
  };
}
