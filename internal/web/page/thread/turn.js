// One turn of the thread. To show a further type of event, give it an entry in `handlers`.
import { button, el, fold, perFrame } from "../dom.js";
import { capitalized, dotted, duration, isAgent, spending, tokens } from "../format.js";
import { lostNote, verdictLine } from "../generations/facts.js";
import { icon } from "../icons.js";
import { Markdown } from "../markdown/render.js";
import { prose } from "../printable.js";
import { answerLine } from "./call.js";
import { Check } from "./check.js";
import { callClass, consultation, Subagent, TodoCall } from "./planning.js";
import { named, recorded, reversal } from "./generation.js";
import { note, userMessage } from "./message.js";
import { Reasoning } from "./reasoning.js";

/** @import { Call } from "./call.js" */
/** @import { LogEvent } from "../types.js" */

export class Turn {
  doing = "Starting";
  started = NaN; // unless the turn's start is among the events
  usage = { input: 0, output: 0, cached: 0, cost: 0 };
  /** The other agent that takes it, if one does. */
  agent = "";
  retryAt = 0;
  /** @type {Reasoning | undefined} the step's */
  reasoning;
  /** Whether a message has confirmed the step's reply. What only came in pieces was calls, written as text. */
  confirmed = false;
  /** @type {Map<string | undefined, Call>} */
  calls = new Map();
  /** @type {{markdown: Markdown, text: string} | undefined} the step's reply */
  reply;
  replying = false;
  /** @type {LogEvent | undefined} the latest question or plan */
  consulting;
  /** @type {string | undefined} its call, if the answer was yes, since that call's own line is gone */
  accepted;
  /** @type {Check | undefined} the one that is running */
  check;
  /** @type {Call | undefined} the model's open call of the check, for which the check itself stands */
  checkCall;
  /** @type {HTMLElement | undefined} news of slow work, until anything else happens */
  progress;
  /** The notice that existing tests were changed, which the verdict of a completed turn repeats. */
  tests = "";
  /** @type {Element | null} the first message that came during the reply, which the model had not read */
  #unread = null;
  #paintSoon = perFrame(() => this.paint(), () => this.reply?.markdown.cost ?? 0);

  /**
   * @param {number} number
   * @param {Map<string, boolean>} unfolded
   * @param {boolean} isOwner
   * @param {(turn: number) => unknown} forkAt
   */
  constructor(number, unfolded, isOwner, forkAt) {
    const label = "Fork after turn " + number;
    this.forkButton = isOwner && button({ class: "quiet", "aria-label": label, title: label }, (click) => click.detail < 2 && forkAt(number), icon("fork"));
    this.unfolded = unfolded;
    this.maySkip = isOwner;
    this.node = el("section", { class: "turn", "data-turn": String(number) }, el("h2", "unseen", "Turn " + number));
  }

  /** @param {LogEvent} event */
  add(event) {
    if (!Object.hasOwn(handlers, event.type)) return;
    if (event.role !== "user" && event.type !== "generation.named") this.progress?.remove();
    handlers[event.type](this, event);
  }

  /** @param {string} [text] */
  showProgress(text) {
    this.progress = this.node.appendChild(el("div", "note progress", icon("running"), el("div", "words", prose(text))));
  }

  /** @param {LogEvent} event */
  beginCheck(event) {
    this.check = new Check(event, this.unfolded, this.maySkip);
    this.append(event, this.check.node);
    const call = this.checkCall?.node;
    if (call) {
      this.check.node.append(...Array.from(call.querySelectorAll(".answer")));
      call.remove();
    }
    return this.check;
  }

  /**
   * Adds an item of the agent's.
   * @param {LogEvent} event
   * @param {HTMLElement} item
   */
  append(event, item) {
    this.node.insertBefore(item, this.#unread).dataset.seq = String(event.seq);
    if (!item.previousElementSibling?.matches(".message, h2, .message + .naming")) return;
    item.before(el("div", "byline agent", el("b", {}, prose(this.agent || "vibed")), this.agent && el("span", "tag", "run by vibed")));
  }

  /** @param {LogEvent} event */
  appendUser(event) {
    const message = this.node.appendChild(userMessage(event, !Number.isNaN(this.started)));
    message.dataset.seq = String(event.seq);
    if (this.replying) this.#unread ??= message;
  }

  /**
   * Sets the text of the step's reply.
   * @param {LogEvent} event
   * @param {string} text
   */
  write(event, text) {
    if (!this.reply) {
      this.reply = { markdown: new Markdown(), text };
      this.append(event, this.reply.markdown.node);
    }
    this.reply.text = text;
    this.#paintSoon();
  }

  /**
   * Sets the text of the step's reasoning, which stands before its reply.
   * @param {LogEvent} event
   * @param {string} text
   */
  think(event, text) {
    if (!this.reasoning) {
      this.reasoning = new Reasoning();
      this.append(event, this.reasoning.node);
      this.reply?.markdown.node.before(this.reasoning.node);
    }
    this.reasoning.show(text);
  }

  /** @param {LogEvent} event */
  count({ usage }) {
    for (const key of /** @type {const} */ (["input", "output", "cached", "cost"])) this.usage[key] += usage?.[key] ?? 0;
  }

  /** @param {number} now */
  activity(now) {
    const waits = this.doing === "Trying again" && now < this.retryAt;
    return waits ? "Trying again in " + duration(Math.ceil((this.retryAt - now) / 1000) * 1000) : this.doing;
  }

  paint() {
    this.reply?.markdown.show(this.reply.text);
  }

  endReply() {
    this.paint();
    this.reply = this.reasoning = undefined;
    this.replying = this.confirmed = false;
    this.#unread = null;
  }

  /**
   * The time, the tokens and the cost up to a moment, if the whole turn is known.
   * @param {number} until
   */
  spent(until) {
    return Number.isNaN(this.started) ? "" : dotted(duration(until - this.started), spending(this.usage));
  }
}

/** @type {Record<string, (turn: Turn, event: LogEvent) => void>} */
const handlers = {
  "turn.started"(turn, { time = "", model = "" }) {
    turn.started = Date.parse(time);
    turn.agent = isAgent(model) ? model : "";
  },
  message(turn, event) {
    if (event.role === "user") return turn.appendUser(event);
    turn.write(event, event.text ?? "");
    turn.confirmed = true;
  },
  "step.started"(turn) {
    turn.endReply();
    turn.replying = true;
    turn.doing = "Thinking";
  },
  "text.delta"(turn, event) {
    turn.write(event, (turn.reply?.text ?? "") + (event.text ?? ""));
    turn.doing = "Writing";
  },
  "reasoning.delta"(turn, event) {
    turn.think(event, (turn.reasoning?.text ?? "") + (event.text ?? ""));
    turn.doing = "Thinking";
  },
  "history.compacted"(turn, event) {
    const title = `Compacted the conversation to about ${tokens(event.filled ?? 0)}, since ${event.reason}.`;
    turn.count(event);
    turn.append(event, fold("compaction", [icon("chevron"), el("span", {}, prose(title))],
      () => [el("div", "words", prose(event.text?.trim() || "Only the owner can read the summary."))]));
  },
  "step.retried"(turn, event) {
    turn.reply?.markdown.node.remove();
    turn.reasoning?.node.remove();
    turn.reply = turn.reasoning = undefined;
    turn.retryAt = Date.parse(event.time ?? "") + (event.seconds ?? 0) * 1000;
    turn.doing = "Trying again";
    turn.append(event, note("warning", `Trying again after ${duration(Math.ceil(event.seconds ?? 0) * 1000)}: ${event.reason}`));
  },
  "step.finished"(turn, event) {
    turn.count(event);
    if (event.parent) return;
    if (event.reasoning?.trim()) turn.think(event, event.reasoning);
    if (!turn.confirmed) turn.reply?.markdown.node.remove();
    turn.endReply();
  },
  "tool.called"(turn, event) {
    const call = new (callClass(event.tool))(event, turn.unfolded);
    const parent = event.parent && turn.calls.get(event.parent);
    turn.calls.set(event.call, call);
    if (parent instanceof Subagent) parent.adopt(call);
    else turn.append(event, call.node);
    if (call.isCheck) turn.checkCall ??= call;
    turn.doing = "Working";
  },
  "tool.output"(turn, event) {
    const call = turn.calls.get(event.call);
    (call?.isCheck ? turn.check?.command : call)?.stream(event.text ?? "");
  },
  "tool.finished"(turn, event) {
    if (!turn.calls.has(event.call)) handlers["tool.called"](turn, event); // its start is on an earlier page
    turn.calls.get(event.call)?.finish(event);
    if (event.error && turn.accepted === event.call) turn.append(event, note("failure", capitalized(event.output)));
    if (turn.calls.get(event.call) === turn.checkCall) turn.checkCall = undefined;
  },
  "todo.changed"(turn, event) {
    const call = Array.from(turn.calls.values()).find((c) => c instanceof TodoCall && c.node.dataset.state === "running");
    if (call instanceof TodoCall) call.todos = event.todos;
  },
  "approval.opened"(turn, event) {
    turn.calls.get(event.call)?.ask();
    if (event.kind === "question" || event.kind === "plan") turn.consulting = event;
  },
  "approval.settled"(turn, event) {
    const call = turn.calls.get(event.call);
    if (turn.consulting && turn.consulting.approval === event.approval) {
      const record = consultation(turn.consulting, event);
      record.dataset.seq = String(event.seq);
      call?.node.replaceWith(record);
      if (event.decision === "allow") turn.accepted = event.call;
    } else if (call) call.settle(event);
    else turn.append(event, answerLine(event, event.kind === "trust" ? "The workspace's settings: " : event.tool === "check" ? "The check: " : event.kind === "network" ? "The host: " : ""));
  },
  notice(turn, event) {
    if (event.kind === "progress") turn.showProgress(event.text);
    else if (event.kind === "tests") turn.tests = event.text ?? "";
    else turn.append(event, note(event.kind === "protected" ? "failure alarm" : "info", event.text));
  },
  "baseline.progress"(turn, { done = 0, total = 0 }) {
    if (done < total) turn.showProgress(`Recording the files as they are: ${done.toLocaleString("en")} of ${total.toLocaleString("en")}`);
  },
  "check.started"(turn, event) {
    turn.beginCheck(event);
    turn.doing = "Checking";
  },
  "check.finished"(turn, event) {
    (turn.check ?? turn.beginCheck(event)).finish(event);
    turn.check = undefined;
    turn.doing = "Working";
  },
  "check.repair": (turn, event) => turn.append(event, note("info", `The failure goes back to the model: repair ${event.done} of ${event.total}.`)),
  "generation.recorded": (turn, event) => turn.append(event, recorded(event)),
  "generation.undone": (turn, event) => turn.node.append(reversal(event)),
  "generation.restored": (turn, event) => turn.node.append(reversal(event)),
  "generation.named": (turn, event) => turn.node.append(named(event)),
  "generation.lost": (turn, event) => turn.node.append(lostNote(event.files ?? [], event.total)),
  "turn.ended"(turn, event) {
    const { state, reason, time = "" } = event;
    turn.endReply();
    turn.check?.finish({ ...event, verdict: "unchecked", reason: "" }); // the daemon died under it
    const verdict = verdictLine(event);
    if (verdict || turn.tests) turn.node.append(verdict || note("warning", turn.tests));
    if (state === "failed") turn.node.append(note("failure", capitalized(reason)));
    const outcome = state === "completed" ? "Done" : capitalized((state === "interrupted" && reason) || state);
    const figures = turn.spent(Date.parse(time)) || (event.usage && spending(event.usage));
    turn.node.append(el("p", "ending", el("span", {}, prose(dotted(outcome, figures))), turn.forkButton));
  },
};
