import * as vscode from "vscode";
import { turnOf } from "./activity";
import type { Panel } from "./panel";
import type { LogEvent } from "./protocol";
import type { Server } from "./server";
import { prose } from "./text";
import { toast } from "./toasts";

interface Turn {
  answer: string;
  changed: boolean;
  /** It ended on the answer to its plan, which leaves nothing to say. */
  planned?: boolean;
}

/** Says how a turn from the editor ended, unless the panel shows that. The server itself reports a failure. */
export function announceEnds(server: Server, panel: Panel): vscode.Disposable[] {
  const mine = new Map<string, Turn>();
  return [server.onEvent((event) => {
    const key = turnOf(event);
    if (event.type === "turn.queued" && event.author === vscode.env.appName) mine.set(key, { answer: "", changed: false });
    const turn = mine.get(key);
    if (!turn) return;
    if (event.type === "message" && event.role === "assistant") turn.answer = event.text ?? "";
    if (event.type === "generation.recorded") turn.changed = Boolean(event.total);
    if (event.type === "approval.settled" && event.kind === "plan") turn.planned = true;
    if (event.type === "step.started") turn.planned = false;
    if (event.type !== "turn.ended") return;
    mine.delete(key);
    if (event.state === "completed" && !turn.planned && !panel.shows(event.workspace)) void announce(event, turn);
  })];
}

async function announce({ workspace, turn: number, verdict }: LogEvent, { answer, changed }: Turn): Promise<void> {
  const failed = verdict === "failed";
  const show = failed ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
  const buttons = [
    ...(changed ? [{ title: "Review changes", command: "vibed.review" }] : []),
    { title: "Show thread", command: "vibed.show" },
  ];
  const text = `vibe: ${failed ? "The check failed. " : ""}${prose(answer.replace(/\s+/g, " ") || "Done.", 240)}`;
  const picked = await toast(() => show(text, ...buttons));
  if (picked) await vscode.commands.executeCommand(picked.command, { workspace, number });
}
