// Turns parsed Markdown into nodes. The only attribute that its text can set is a link's http(s) address.
import { copyButton } from "../copy.js";
import { el, fill } from "../dom.js";
import { mention } from "../editor.js";
import { exact, plain, prose } from "../printable.js";
import { parseBlocks } from "./blocks.js";
import { parseInline } from "./inline.js";

/** @import { Block } from "./blocks.js" */
/** @import { Span } from "./inline.js" */

const maxNesting = 16;

/** @param {string} target */
function webAddress(target) {
  try {
    const url = new URL(target);
    // A user name in front of the host can make one site pass for another.
    return /^https?:$/.test(url.protocol) && !url.username && !url.password ? url.href : "";
  } catch {
    return "";
  }
}

/**
 * @param {Span[]} spans
 * @returns {Node}
 */
function spanNodes(spans, depth = 0, linked = false) {
  const nodes = document.createDocumentFragment();
  let text = "";
  for (const span of spans) {
    if (typeof span === "string") {
      text += span;
      continue;
    }
    nodes.append(prose(text), spanNode(span, depth + 1, linked));
    text = "";
  }
  nodes.append(prose(text));
  return nodes;
}

/**
 * An image becomes a link to it, and never loads. Any other target, such as a path, is shown as text.
 * @param {Exclude<Span, string>} span
 * @param {number} depth
 * @param {boolean} linked
 */
function spanNode(span, depth, linked) {
  if (span.type === "code") return mention(el("code", {}, exact(span.text)), linked ? "" : span.text);
  if (depth > maxNesting) return spanNodes(span.spans, depth, linked);
  if (!("target" in span)) return el(span.type, {}, spanNodes(span.spans, depth, linked));
  const href = linked ? "" : webAddress(span.target);
  const label = [span.type === "image" && "Image: ", spanNodes(span.spans.length > 0 ? span.spans : [span.target], depth, true)];
  if (href) return el("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, ...label);
  return mention(el("span", { class: "target", title: plain(span.target) }, ...label), linked ? "" : span.target);
}

const inline = (text = "") => spanNodes(parseInline(text));

/** @param {Extract<Block, {type: "table"}>} table */
function tableNode({ aligns, head, rows }) {
  const row = (/** @type {"th" | "td"} */ tag, /** @type {string[]} */ cells) =>
    el("tr", {}, ...cells.slice(0, aligns.length).map((cell, i) => el(cell ? tag : "td", aligns[i], inline(cell))));
  const body = fill(el("tbody"), rows.map((cells) => row("td", cells)));
  return el("div", { class: "table", tabindex: "0", role: "group", "aria-label": "Table" }, el("table", {}, el("thead", {}, row("th", head)), body));
}

/** @param {Extract<Block, {type: "list"}>} list */
function listNode({ start, items }) {
  return fill(start === undefined ? el("ul") : el("ol", { start: String(start) }), items.map(({ done, blocks }) => {
    const item = fill(el("li"), blocks.map(blockNode));
    if (done !== undefined) item.prepend(el("span", { class: "task", role: "img", "aria-label": done ? "Done" : "Not done" }, done ? "✓" : ""));
    return item;
  }));
}

/**
 * @param {Block} block
 * @returns {HTMLElement}
 */
function blockNode(block) {
  switch (block.type) {
    case "paragraph":
      return el("p", { dir: "auto" }, inline(block.text));
    case "heading": // all on one level of the outline, under the turn's
      return block.text ? el("h3", { class: "level-" + block.level, dir: "auto" }, inline(block.text)) : el("p");
    case "code":
      return el("div", "code",
        el("div", "caption", el("span", {}, exact(block.language)), copyButton("Copy the code", block.text)),
        el("pre", {}, el("code", {}, exact(block.text))));
    case "rule":
      return el("hr");
    case "quote":
      return fill(el("blockquote"), block.blocks.map(blockNode));
    case "list":
      return listNode(block);
    case "table":
      return tableNode(block);
  }
}

/** Markdown that grows. Only its last blocks are made again, so a selection in the others stays. */
export class Markdown {
  node = el("div", "markdown");
  #text = "";
  #settled = 0; // where the blocks start that more text can still change
  /** @type {HTMLElement[]} */
  #unsettled = [];

  /** What more text would cost, in characters made again. The browser goes over the settled ones too, for less. */
  get cost() {
    return this.#text.length - this.#settled + this.#settled / 3;
  }

  /** @param {string} text the whole of it */
  show(text) {
    text = text.replaceAll("\r\n", "\n");
    if (text === this.#text) return;
    if (!text.startsWith(this.#text)) {
      this.node.replaceChildren();
      this.#settled = 0;
    }
    this.#text = text;
    for (const node of this.#unsettled) node.remove();
    const lines = text.slice(this.#settled).split("\n");
    const blocks = parseBlocks(lines);
    const nodes = blocks.map(({ block }) => this.node.appendChild(blockNode(block)));
    // A line that is not whole yet can still turn out to belong to the block before it.
    const open = Math.max(0, blocks.findLastIndex(({ line }) => line < lines.length - 2));
    this.#unsettled = nodes.slice(open);
    for (const line of lines.slice(0, open && blocks[open].line)) this.#settled += line.length + 1;
  }
}
