// Splits Markdown into blocks: those of CommonMark and GitHub's tables and task lists, without HTML
// and link definitions, which stay text. It runs in the page, since a reply is parsed as it streams:
// in the daemon that would cost a request for every piece and every reader. A test compares it with goldmark.

/**
 * @typedef {{type: "paragraph", text: string}
 *   | {type: "heading", level: number, text: string}
 *   | {type: "code", language: string, text: string}
 *   | {type: "rule"}
 *   | {type: "quote", blocks: Block[]}
 *   | {type: "list", start?: number, items: Item[]}
 *   | {type: "table", aligns: string[], head: string[], rows: string[][]}} Block
 * @typedef {{done?: boolean, blocks: Block[]}} Item
 * @typedef {(lines: string[], at: number, depth: number) => [Block, number] | undefined} Reader
 *   returns the block that starts at a line, and the line after it
 */

// Deeper quotes and lists stay text, which bounds both the time and the indentation.
const maxDepth = 8;
const maxColumns = 40;

const fence = /^( {0,3})(?:(`{3,})(?=([^`]*)$)|(~{3,})(.*))/s;
const hashes = /^ {0,3}(#{1,6})(?:[ \t]|$)/;
const quoted = /^ {0,3}> ?/;
const marker = /^( {0,3})(?:([-+*])|(\d{1,9})([.)]))( {1,4}(?=\S)|[ \t]|$)/;
const underline = /^ {0,3}(=+|-+)[ \t]*$/;

/** @param {string} line */
const blank = (line) => line.trim() === "";

/** @param {string} line */
const isRule = (line) => /^ {0,3}[-*_][-*_ \t]*$/.test(line) && /^(-{3,}|\*{3,}|_{3,})$/.test(line.replace(/[ \t]/g, ""));

/**
 * Takes up to `width` columns of indentation off a line, and says how many there were.
 * @param {string} line
 * @param {number} width
 * @returns {[string, number]}
 */
function outdent(line, width) {
  let column = 0;
  let i = 0;
  for (; column < width && (line[i] === " " || line[i] === "\t"); i++) column += line[i] === " " ? 1 : 4 - (column % 4);
  return [" ".repeat(Math.max(0, column - width)) + line.slice(i), column];
}

/**
 * Whether a line ends the paragraph before it.
 * @param {string} line
 */
function interrupts(line) {
  const item = marker.exec(line);
  if (item && !blank(line.slice(item[0].length)) && (item[2] || item[3] === "1")) return true;
  return blank(line) || fence.test(line) || hashes.test(line) || quoted.test(line) || isRule(line);
}

/** @type {Reader} */
function fenced(lines, at) {
  const open = fence.exec(lines[at]);
  if (!open) return undefined;
  const marks = open[2] ?? open[4];
  const closes = new RegExp(`^ {0,3}${marks[0]}{${marks.length},}[ \t]*$`);
  let end = at + 1;
  while (end < lines.length && !closes.test(lines[end])) end++;
  const text = lines.slice(at + 1, end).map((line) => line.slice(Math.min(open[1].length, line.search(/[^ ]|$/)))).join("\n");
  return [{ type: "code", language: (open[3] ?? open[5]).trim(), text }, end + 1];
}

/** @type {Reader} */
function indented(lines, at) {
  let end = at;
  for (let i = at; i < lines.length && (blank(lines[i]) || outdent(lines[i], 4)[1] >= 4); i++) {
    if (!blank(lines[i])) end = i + 1;
  }
  if (end === at) return undefined;
  return [{ type: "code", language: "", text: lines.slice(at, end).map((line) => outdent(line, 4)[0]).join("\n") }, end];
}

/** @type {Reader} */
function heading(lines, at) {
  const open = hashes.exec(lines[at]);
  if (!open) return undefined;
  const text = lines[at].slice(open[0].length).trim().replace(/(^|[ \t])#+$/, "").trim();
  return [{ type: "heading", level: open[1].length, text }, at + 1];
}

/** @type {Reader} */
const rule = (lines, at) => (isRule(lines[at]) ? [{ type: "rule" }, at + 1] : undefined);

/** @type {Reader} */
function quote(lines, at, depth) {
  if (depth >= maxDepth || !quoted.test(lines[at])) return undefined;
  const inner = [];
  for (; at < lines.length; at++) {
    if (!quoted.test(lines[at]) && (interrupts(lines[at]) || blank(inner[inner.length - 1]))) break;
    inner.push(lines[at].replace(quoted, ""));
  }
  return [{ type: "quote", blocks: nested(inner, depth) }, at];
}

/** @type {Reader} */
function list(lines, at, depth) {
  const first = marker.exec(lines[at]);
  if (depth >= maxDepth || !first) return undefined;
  /** @type {Item[]} */
  const items = [];
  while (at < lines.length) {
    const open = marker.exec(lines[at]);
    if (!open || open[2] !== first[2] || open[4] !== first[4] || isRule(lines[at])) break;
    const width = open[0].length + (open[5] ? 0 : 1);
    const task = /^\[([ xX])\] /.exec(lines[at].slice(width));
    const inner = [lines[at].slice(width + (task ? 4 : 0))];
    for (at++; at < lines.length; at++) {
      const [rest, columns] = outdent(lines[at], width);
      const lazy = () => !blank(lines[at - 1]) && !interrupts(lines[at]) && !marker.test(lines[at]) && !fence.test(inner[inner.length - 1]);
      if (!blank(rest) && columns < width && !lazy()) break;
      inner.push(rest);
    }
    items.push({ done: task ? task[1] !== " " : undefined, blocks: nested(inner, depth) });
  }
  return [{ type: "list", start: first[3] ? Number(first[3]) : undefined, items }, at];
}

/** @param {string} line */
function cells(line) {
  return line.trim().replace(/^\||(?<!\\)\|$/g, "").split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll("\\|", "|"));
}

/**
 * The alignments of the table whose head is at a line, if there is one.
 * @param {string[]} lines
 * @param {number} at
 */
function columnsAt(lines, at) {
  if (!lines[at + 1]?.includes("|")) return undefined;
  const rules = cells(lines[at + 1]);
  if (rules.length > maxColumns || !rules.every((cell) => /^:?-+:?$/.test(cell)) || cells(lines[at]).length !== rules.length) return undefined;
  return rules.map((cell) => (!cell.endsWith(":") ? "start" : cell.startsWith(":") ? "center" : "end"));
}

/** @type {Reader} */
function table(lines, at) {
  const aligns = columnsAt(lines, at);
  if (!aligns) return undefined;
  let end = at + 2;
  while (end < lines.length && !interrupts(lines[end])) end++;
  return [{ type: "table", aligns, head: cells(lines[at]), rows: lines.slice(at + 2, end).map(cells) }, end];
}

/** @type {Reader} */
function paragraph(lines, at) {
  let end = at + 1;
  while (end < lines.length && !underline.test(lines[end]) && !interrupts(lines[end]) && !columnsAt(lines, end)) end++;
  const text = lines.slice(at, end).map((line) => line.trim()).join("\n");
  if (end === lines.length || !underline.test(lines[end])) return [{ type: "paragraph", text }, end];
  return [{ type: "heading", level: lines[end].includes("=") ? 1 : 2, text }, end + 1];
}

const readers = [indented, fenced, heading, rule, quote, list, table, paragraph];

/**
 * @param {string[]} lines
 * @param {number} depth
 */
const nested = (lines, depth) => parseBlocks(lines, depth + 1).map(({ block }) => block);

/**
 * Returns the blocks, each with the line on which it starts.
 * @param {string[]} lines
 * @returns {{block: Block, line: number}[]}
 */
export function parseBlocks(lines, depth = 0) {
  const blocks = [];
  for (let at = 0; at < lines.length; ) {
    /** @type {[Block, number] | undefined} */
    let found;
    if (!blank(lines[at])) for (const read of readers) found ??= read(lines, at, depth);
    if (found) blocks.push({ block: found[0], line: at });
    at = found ? found[1] : at + 1;
  }
  return blocks;
}
