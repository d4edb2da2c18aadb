package vscode_test

import (
	"fmt"
	"path/filepath"

	"vibed/internal/api"
	"vibed/internal/config"
	"vibed/internal/event"
	"vibed/internal/scripted"
	"vibed/internal/vibetest"
	"vibed/internal/vibetest/browsertest"
)

// pickByMouse starts a turn from the context menu, whose check fails, and mends that from the light bulb.
func (d desk) pickByMouse(terminal *vibetest.View) {
	code := d.code
	d.Configure("check = \"grep -q 21 prices.py || { echo 'prices.py:6: the rate must be 21'; exit 1; }\"\nrepairs = 0\n")
	code.OpenFile("prices.py", 6)
	d.Model.Play(vibetest.Read("prices.py"), vibetest.Edit("prices.py", "return 19", "return 20"), scripted.Say("Raised the rate."))
	code.RightClick(browsertest.Editor("prices.py") + ` .view-line :text-is("19")`)
	code.Await(`.monaco-menu .action-label:text-is("vibe: fix this")`)
	d.photograph("context-menu")
	code.PickByMouse(`.monaco-menu .action-label:text-is("vibe: fix this")`)
	code.Click(status("1 approval")) // the check runs the model's code on the host
	vibetest.Contains(d.T, d.Heard().Text(), "line 6 of prices.py")
	code.Pick("Allow")
	code.Await(status("check failed"))
	code.Await(toast("The check failed"))
	code.Await(".squiggly-error")
	d.photograph("check-failed")

	d.Model.Play(vibetest.Edit("prices.py", "return 20", "return 21"), scripted.Say("It is 21 now."))
	code.OpenFile("prices.py", 6) // the bulb shows only in an editor that has the focus
	code.Press("End")
	code.PickByMouse(`.lightBulbWidget, .glyph-margin-widgets [class*="codicon-gutter-lightbulb"]`)
	code.Await(`.action-widget .monaco-list-row:has-text("fix this failure")`)
	d.photograph("light-bulb")
	code.PickByMouse(`.action-widget .monaco-list-row:has-text("fix this failure")`)
	code.Await(status("check passed"))
	code.AwaitGone(".squiggly-error")
	terminal.Await(event.TurnEnded, 6)
	vibetest.Contains(d.T, d.Heard().Text(), "vibed check error: the rate must be 21")
	d.Configure(noCheck)
}

// selectInterpreter changes it during a turn, whose buffers a restart would take away.
func (d desk) selectInterpreter(terminal *vibetest.View) {
	code := d.code
	code.OpenFile("notes.txt", 1)
	code.Type("mine ")
	read, proceed := vibetest.Held(vibetest.Read("notes.txt"))
	d.Model.Play(read, scripted.Say("Read."))
	code.Run("vibe: fix this")
	code.Await(status("thinking"))
	code.Run("Python: select the conda environment")
	before := d.servers()
	proceed()
	terminal.Await(event.TurnEnded, 7)
	results := d.Heard().Results()
	vibetest.Contains(d.T, results[len(results)-1], "mine ")
	vibetest.Until(d.T, "a new language server", func() bool { now := d.servers(); return now != "" && now != before })

	d.Model.Play(vibetest.Bash(`echo "$CONDA_PREFIX ${PATH%%:*} $VIRTUAL_ENV" > selected`), scripted.Say("Written."))
	code.Run("vibe: fix this")
	terminal.Decide(terminal.Await(event.ApprovalOpened, 5), event.Allow)
	terminal.Await(event.TurnEnded, 8)
	d.WantFile("selected", fmt.Sprintf("%s %s \n", d.Path("conda"), d.Path("conda/bin")))
	code.Run("File: Revert File")
	code.AwaitGone(unsaved("notes.txt"))
}

// severalFolders has a turn wait in the second folder while the panel shows the first.
func (d desk) severalFolders() {
	code, other := d.code, filepath.Join(d.Home, "other")
	d.Write(other+"/todo.txt", "milk\n")
	file := filepath.Join(d.Home, "both.code-workspace")
	d.Write(file, fmt.Sprintf(`{"folders": [{"path": %q}, {"path": %q}]}`, d.Root, other))
	code.Go("http://" + address + "/?workspace=" + file)
	code.Click(`.monaco-dialog-box .monaco-button:has-text("Yes")`)
	code.Await(status("vibe") + " .codicon-sparkle")

	code.OpenFile("todo.txt", 1)
	command, proceed := vibetest.Held(vibetest.Bash("touch bought"))
	d.Model.Play(vibetest.Read("todo.txt"), vibetest.Edit("todo.txt", "milk", "bread"), command, scripted.Say("Bought."))
	code.Run("vibe: explain this")
	code.Webview(`#thread:has-text("bread")`)
	code.OpenFile("notes.txt", 1)
	code.Webview(`#thread:has-text("It holds a path.")`)
	proceed()
	code.Click(toast("touch bought") + ` a:text("needs your answer")`)
	code.Await(browsertest.Choice("this call only"))
	d.photograph("folders")
	vibetest.Contains(d.T, code.Text(".quick-input-title"), "in other")
	code.Pick("this call only")
	code.Await(toast("Bought."))
	d.WantFile(other+"/bought", "")

	code.OpenFile("todo.txt", 1)
	code.Run("vibe: undo")
	d.awaitDisk(other+"/todo.txt", "milk\n")
	d.WantNoFile(other + "/bought")
	d.WantFile("selected", fmt.Sprintf("%s %s \n", d.Path("conda"), d.Path("conda/bin")))
}

// answerInWords answers two questions and accepts a plan, whose turn has a to-do list and a retry.
func (d desk) answerInWords(terminal *vibetest.View) {
	code := d.code
	_, err := terminal.Configure(d.Context(), api.Configuration{Choices: config.Choices{Mode: "plan"}})
	vibetest.Must(d.T, err)
	d.Model.Play(
		scripted.Call("ask_user", vibetest.Object{"question": "Which currency?", "options": []string{"euro", "dollar"}}),
		scripted.Call("ask_user", vibetest.Object{"question": "Which name?"}),
		scripted.Call("propose_plan", vibetest.Object{"plan": "# Use dollars\n\nChange the unit."}),
		scripted.Call("todo", vibetest.Object{"todos": []vibetest.Object{{"text": "unit", "status": "completed"}, {"text": "test"}}}),
		scripted.Raw(429, `{"error":{"message":"slow down"}}`, "Retry-After", "50"))
	code.Run("vibe: fix this")
	code.Click(toast("Which currency?") + ` a:text("needs your answer")`)
	code.Await(browsertest.Choice("dollar"))
	d.photograph("question")
	code.Pick("dollar")
	code.Await(toast("Which name?"))
	code.Click(status("1 question"))
	code.Pick("Write an answer")
	code.Fill(`.quick-input-box input[placeholder="Your answer"]`, "USD")
	code.Press("Enter")
	code.Click(status("1 plan"))
	code.Await(`.view-line:has-text("Change the unit.")`)
	d.photograph("plan")
	vibetest.Contains(d.T, d.Heard().Text(), "answered: dollar", "answered: USD")
	code.Pick("in ask mode")
	code.Await(status("1/2 trying again in 5") + `[aria-label*="custom/scripted"][aria-label*="[ ] test"]`)
	code.Run("vibe: answer an approval") // notifications keep their order, so none from before this one is still to come
	code.Await(toast("nothing is waiting"))
	if code.Count(toast("vibe: Done.")) > 0 {
		d.T.Error("the turn that proposed the plan was announced")
	}
	d.photograph("progress")
	code.Run("vibe: stop")
	terminal.Await(event.TurnEnded, 10)
}
