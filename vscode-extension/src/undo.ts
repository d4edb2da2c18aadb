import * as vscode from "vscode";
import { unconfirmed, type Generation, type Selection } from "./protocol";
import { activeFile, type Server } from "./server";
import { counted, exact, label, prose, reasonOf } from "./text";
import { toast } from "./toasts";

/** A generation or a part of one, in a workspace or else in that of the user's file. */
export interface Part extends Selection {
  workspace?: string;
}

/** Reports whether the part is now wholly undone. */
export async function undo(server: Server, { workspace, number, file, hunk }: Part): Promise<boolean> {
  const attempt = (yes: boolean) => server.call("generation/undo", { number, file, hunk, yes }, workspace ?? activeFile());
  let made: Generation;
  try {
    made = await attempt(false);
  } catch (error) {
    if ((error as { code?: unknown }).code !== unconfirmed) throw error;
    if (!(await vscode.window.showWarningMessage("Undo all the same?", { modal: true, detail: exact(reasonOf(error)) }, "Undo"))) return false;
    made = await attempt(true);
  }
  const left = [
    ...(made.conflicts ?? []).map(({ path, reason, saved }) => `Conflict in ${path}: ${reason}.${saved ? ` The other side is in ${saved}` : ""}`),
    ...(made.uncovered ?? []).map(({ path, reason }) => `${path} was not recorded (${reason}) and stays as it is.`),
  ];
  if (left.length > 0) void toast(() => vscode.window.showWarningMessage("vibe: " + prose(left.join(" "), 1000)));
  else if (made.number === 0) void toast(() => vscode.window.showInformationMessage("vibe: that undo would change no file."));
  else vscode.window.setStatusBarMessage(`${label(made.title, 60)}: ${counted(made.files?.length ?? 0, "file")} changed`, 5000);
  return left.length === 0;
}
