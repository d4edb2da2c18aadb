// The parts of vibed's protocol that the extension reads; docs/protocol.md describes them.

export type Decision = "allow" | "allow_rule" | "allow_tool" | "deny";

export interface LogEvent {
  seq: number;
  type: string;
  workspace: string;
  turn?: number;
  author?: string;
  role?: string;
  text?: string;
  summary?: string;
  reason?: string;
  kind?: string;
  state?: string;
  verdict?: string;
  total?: number;
  seconds?: number;
  model?: string;
  approval?: string;
  answers?: Decision[];
  rule?: string;
  tool?: string;
  diff?: string;
  options?: string[];
  todos?: Todo[];
}

export interface Todo {
  text: string;
  status: "pending" | "in_progress" | "completed";
}

export interface Generation {
  number: number;
  kind: string;
  title: string;
  verdict: string;
  files: string[] | null;
  conflicts?: { path: string; reason: string; saved?: string }[];
  uncovered?: { path: string; reason: string }[];
}

export interface Diff {
  path: string;
  hunks: { number: number; text: string }[];
}

/** A generation or a part of one. Without a number, the latest that changed files. */
export interface Selection {
  number?: number;
  file?: string;
  hunk?: number;
}

/** Each of the daemon's calls, with its parameters and its result. */
export interface Calls {
  welcome: [object, { workspace: string; url: string; token: string }];
  state: [object, { cursor: number; turns: { turn: number }[] | null; approvals: LogEvent[] | null }];
  answer: [{ approval: string; decision: Decision; reason?: string }, { decision: string; by: string; late?: boolean }];
  generations: [object, Generation[] | null];
  generation: [Selection, Generation & { diffs: Diff[] | null }];
  versions: [{ generation: number; file: string }, { before: string; after: string }];
  "generation/undo": [Selection & { yes?: boolean }, Generation];
}

/** The code of an undo that goes ahead only if it is confirmed. */
export const unconfirmed = 9;
