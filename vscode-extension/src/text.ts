// Text from a model or a file passes through here before VS Code shows it.
import * as vscode from "vscode";
import { toast } from "./toasts";

const hidden = /(?![\n\t ])[\p{Cc}\p{Cf}\p{Z}]/gu;

/** Spells out the characters that would be obeyed or not seen. */
export function exact(text: string): string {
  return text.replace(hidden, (c) => `<U+${(c.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}>`);
}

/** One line of at most `width` characters, for a place that shows plain text. */
export function line(text: string, width = 200): string {
  const characters = Array.from(exact(text.trim().slice(0, 2 * width + 2)).replaceAll("\n", " ⏎ "));
  return characters.length > width ? characters.slice(0, width - 1).join("") + "…" : characters.join("");
}

/** For the status bar and the items of a pick, where `$(name)` would be an icon. */
export function label(text: string, width?: number): string {
  return line(text, width).replace(/\$\([\w-]+(~\w+)?\)/g, "\\$&");
}

/** For a notification or a prompt, where `[text](command:…)` would be a link. */
export function prose(text: string, width = 400): string {
  return line(text, width).replaceAll("](", "] (");
}

export function counted(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function complain(error: unknown): void {
  void toast(() => vscode.window.showErrorMessage("vibe: " + prose(reasonOf(error), 1000)));
}
