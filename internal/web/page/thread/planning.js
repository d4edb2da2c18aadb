// The calls that show more than a line and an output: a subagent, a question and a plan.
import { planView } from "../dock/question.js";
import { todoItem } from "../dock/todos.js";
import { el, fold } from "../dom.js";
import { counted } from "../format.js";
import { icon } from "../icons.js";
import { prose } from "../printable.js";
import { Call } from "./call.js";

/** @import { LogEvent, Todo } from "../types.js" */

/** A subagent's own calls are folded under it, above its report. */
export class Subagent extends Call {
  glimpseLines = 1; // several run at once
  #calls = el("div", "delegated");

  /** @param {Call} call */
  adopt(call) {
    this.#calls.append(call.node);
    this.measure(counted(this.#calls.childElementCount, "call"));
  }

  /** @param {LogEvent} finished */
  finish(finished) {
    super.finish(finished);
    this.measure(counted(this.#calls.childElementCount, "call"));
    this.refresh();
  }

  /** @param {string} output */
  contents(output) {
    const report = this.node.dataset.state === "done" ? planView(output) : this.node.dataset.state !== "running" && el("pre", {}, prose(output));
    return [this.#calls, report && el("div", "report", report)];
  }
}

/** A change of the to-do list unfolds to the list as it then was. */
export class TodoCall extends Call {
  /** @type {Todo[] | undefined} */
  todos;

  /** @param {string} output */
  contents(output) {
    return this.todos?.length ? [el("ol", "todos", ...this.todos.map(todoItem))] : super.contents(output);
  }
}

/** @param {string} [tool] */
export const callClass = (tool) => (tool === "subagent" ? Subagent : tool === "todo" ? TodoCall : Call);

/**
 * A question or a plan stays in the thread with its answer.
 * @param {LogEvent} opened
 * @param {LogEvent} settled
 */
export function consultation(opened, { decision, by, reason = "" }) {
  const isPlan = opened.kind === "plan";
  const accepted = isPlan && decision === "allow";
  const outcome = accepted ? "Accepted" : isPlan && reason ? "Changes asked for" : reason || decision === "allow" ? "Answered" : "Declined";
  return el("div", "consultation",
    isPlan ? planFold(opened.summary, opened.text) : el("p", { class: "words", dir: "auto" }, prose(opened.summary)),
    el("p", "words",
      el("span", "answer", prose(decision === "cancelled" ? "Not answered" : `${outcome} by ${by}${reason && !accepted ? ": " : ""}`)),
      !accepted && el("b", { dir: "auto" }, prose(reason))));
}

/**
 * @param {string} [title]
 * @param {string} [text]
 */
function planFold(title = "", text = "") {
  return fold("plan", [icon("chevron"), el("span", "title", prose("Plan: " + title))], () => [planView(text)]);
}
