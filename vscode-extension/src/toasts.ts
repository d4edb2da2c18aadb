// VS Code shows three notifications in 800 ms. A fourth goes only to the bell's list and never pops up, so ours take turns.
import { setTimeout } from "node:timers/promises";

/** In milliseconds. It leaves one of the three to the language client and other extensions. */
const gap = 500;

let free: Promise<unknown> = Promise.resolve();

/** Calls `show` once those before it have had their time, which is mostly at once, unless it is no longer `wanted`. */
export function toast<T>(show: () => Thenable<T>, wanted = () => true): Promise<T | undefined> {
  const due = free.then(wanted);
  free = due.then((shown) => (shown ? setTimeout(gap) : undefined));
  return due.then((shown) => (shown ? show() : undefined));
}
