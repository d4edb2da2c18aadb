import { basename } from "node:path";
import * as vscode from "vscode";
import { keyOf, type Activity } from "./activity";
import type { Panel } from "./panel";
import type { Decision, LogEvent } from "./protocol";
import type { Server } from "./server";
import { exact, label, line, prose } from "./text";
import { toast } from "./toasts";

const scheme = "vibed-approval";
const fitsTitle = 120; // characters
const underPick = "\n".repeat(8); // the lines of a tab that the pick covers

interface Choice extends vscode.QuickPickItem {
  decision: Decision;
  reason?: string;
  /** What the box for the user's own words says, if the choice needs them. */
  explained?: string;
}

/** Announces the open approvals and takes their answers. All that it shows goes when one is settled, in any view. */
export class Approvals {
  /** What closes each approval's notification. */
  readonly #announced = new Map<string, () => void>();

  constructor(private readonly server: Server, private readonly activity: Activity, private readonly panel: Panel) {}

  register(): vscode.Disposable[] {
    return [
      this.activity.onChange(() => this.#announce()),
      this.panel.onChange(() => this.#announce()),
      vscode.workspace.registerTextDocumentContentProvider(scheme, {
        provideTextDocumentContent: ({ query }) => {
          const opened = this.activity.approvals.get(query);
          if (!opened) return "This approval is settled.";
          return underPick + exact(opened.text ?? [opened.summary, opened.reason, opened.diff].filter(Boolean).join("\n\n"));
        },
      }),
    ];
  }

  /** Only a notification of progress stays until it is closed, and can be closed by its extension. */
  #announce(): void {
    const unseen = new Map([...this.activity.approvals].filter(([, opened]) => !this.panel.shows(opened.workspace)));
    for (const [key, close] of this.#announced) {
      if (unseen.has(key)) continue;
      close();
      this.#announced.delete(key);
    }
    for (const [key, { summary = "", workspace }] of unseen) {
      if (this.#announced.has(key)) continue;
      const closed = new Promise<void>((close) => this.#announced.set(key, close));
      const close = this.#announced.get(key);
      const argument = encodeURIComponent(JSON.stringify([key])).replaceAll(")", "%29");
      // The link comes first, so that no bracket in the summary can reach into it.
      const title = `vibe [needs your answer](command:vibed.answer?${argument})${folderOf(workspace, prose)}: ${prose(summary, 200)}`;
      const show = () => vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, () => closed);
      void toast(show, () => this.#announced.get(key) === close);
    }
  }

  /** Asks about the approval with this key, or else about the oldest. */
  async answer(key?: unknown): Promise<void> {
    const { approvals } = this.activity;
    const opened = typeof key === "string" ? approvals.get(key) : [...approvals.values()][0];
    if (!opened) return void toast(() => vscode.window.showInformationMessage("vibe: nothing is waiting for an answer."));
    const settled = new vscode.CancellationTokenSource();
    const watching = this.activity.onChange(() => approvals.has(keyOf(opened)) || settled.cancel());
    try {
      const answer = await ask(opened, settled.token);
      if (!answer) return;
      const { late, decision, by } = await this.server.call("answer", { approval: opened.approval ?? "", ...answer }, opened.workspace);
      if (late) void toast(() => vscode.window.showWarningMessage(`vibe: already settled: ${prose(`${decision}, by ${by}`)}`));
    } finally {
      watching.dispose();
      const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
      const own = tabs.filter(({ input }) => input instanceof vscode.TabInputText && input.uri.scheme === scheme && input.uri.query === keyOf(opened));
      await vscode.window.tabGroups.close(own, true);
    }
  }
}

/** Says where a command would run, if the window has more than one place for it. */
function folderOf(workspace: string, shown: (text: string, width: number) => string): string {
  return (vscode.workspace.workspaceFolders?.length ?? 0) > 1 ? ` in ${shown(basename(workspace), 30)}` : "";
}

async function ask(opened: LogEvent, settled: vscode.CancellationToken) {
  const { summary = "", reason = "", diff, text, kind } = opened;
  // Nothing is allowed unseen: what the pick cannot show whole opens below it.
  if (diff || text || summary.includes("\n") || exact(summary).length > fitsTitle || reason.length > 80) {
    const uri = vscode.Uri.from({ scheme, path: diff ? "/approval.diff" : text ? "/plan.md" : "/approval", query: keyOf(opened) });
    await vscode.window.showTextDocument(uri, { preview: false, preserveFocus: true });
  }
  const title = `vibe asks${folderOf(opened.workspace, line)}: ${line(summary, fitsTitle)}`;
  const placeHolder = kind === "plan" || kind === "question" ? undefined : line(reason);
  const picked = await vscode.window.showQuickPick(choices(opened), { title, placeHolder, ignoreFocusOut: true }, settled);
  if (!picked?.explained) return picked && { decision: picked.decision, reason: picked.reason };
  const given = await vscode.window.showInputBox({ title, placeHolder: picked.explained, ignoreFocusOut: true }, settled);
  return given === undefined ? undefined : { decision: picked.decision, reason: given };
}

function choices({ kind, answers = [], options = [], rule = "", tool = "" }: LogEvent): Choice[] {
  const suggested = (title: (option: string) => string) => options.map((reason): Choice => ({ decision: "allow", reason, label: title(label(reason)) }));
  if (kind === "question") {
    return [
      ...suggested((option) => option),
      { decision: "allow", label: "$(edit) Write an answer…", explained: "Your answer" },
      { decision: "deny", label: "$(close) Decline" },
    ];
  }
  if (kind === "plan") {
    return [
      ...suggested((mode) => `$(check) Carry it out in ${mode} mode`),
      { decision: "deny", label: "$(comment) Ask for changes…", explained: "What should change in the plan" },
      { decision: "deny", label: "$(close) Not now" },
    ];
  }
  const all: Choice[] = [
    { decision: "allow", label: "$(check) Allow", description: "this call only" },
    { decision: "allow_rule", label: "$(check-all) Always allow", description: label(rule) },
    { decision: "allow_tool", label: "$(unlock) Allow for session", description: `all ${label(tool)} calls` },
    { decision: "deny", label: "$(close) Deny" },
    { decision: "deny", label: "$(comment) Deny with a reason…", explained: "What the model should do instead" },
  ];
  return all.filter(({ decision }) => answers.includes(decision));
}
