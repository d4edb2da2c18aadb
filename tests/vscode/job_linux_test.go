package vscode_test

import (
	"os"
	"path/filepath"
	"testing"

	"vibed/internal/event"
	"vibed/internal/scripted"
	"vibed/internal/vibetest"
	"vibed/internal/vibetest/browsertest"
)

// The formatter would put a space after each colon, so a save that formats would show.
const (
	broken = "{\n  \"name\":\"shop\"\n  \"port\":80\n}\n"
	prices = "def net(price):\n    return price\n\n\ndef rate():\n    return 19\n\n\ndef label(name):\n    return name\n\n\n" +
		"def unit():\n    return \"EUR\"\n\n\ndef gross(price):\n    return price\n"
)

const noCheck = "check = 'none'\n"

// TestEditor has one window for all its stories, since VS Code is slow to start. Each begins and ends with no turn running.
func TestEditor(t *testing.T) {
	env := vibetest.Start(t, vibetest.Files{
		"shop.json": broken, "prices.py": prices, "notes.txt": "old\n", "env/pyvenv.cfg": "", "env/bin/python": "",
		"conda/conda-meta/history": "", "conda/bin/python": "",
	})
	env.Setenv("VIBED_MODE", "ask")
	env.Configure(noCheck)
	d := launch(t, env)
	d.trust()
	terminal := env.Attach("terminal")
	d.fixUnsaved(terminal)
	d.reviewHunks(terminal)
	d.answerElsewhere(terminal)
	d.pickByMouse(terminal)
	d.selectInterpreter(terminal)
	d.answerInWords(terminal)
	d.askInABurst(terminal)
	d.stopAndRestart(terminal)
	d.severalFolders()
}

func (d desk) trust() {
	yes := `.monaco-dialog-box .monaco-button:has-text("Yes")`
	d.code.Await(yes)
	d.code.Await(".explorer-folders-view .monaco-list-row")
	if _, err := os.Stat(filepath.Join(d.Folders().Workspace, "daemon.json")); err == nil || d.code.Count(status("vibe")) > 0 {
		d.T.Fatal("vibed runs in a workspace that is not trusted")
	}
	d.code.Click(yes)
	d.code.Await(status("vibe") + " .codicon-sparkle")
}

// fixUnsaved is the whole job: an action, an edit in an unsaved buffer, an approval in the side panel, and an undo.
func (d desk) fixUnsaved(terminal *vibetest.View) {
	code := d.code
	code.OpenFile("shop.json", 3)
	code.Press("End", "Shift+ArrowLeft", "Shift+ArrowLeft")
	code.Type("8080")
	typed := replaced(broken, "80", "8080")
	d.awaitBuffer("shop.json", typed)
	code.Await(".squiggly-error")

	second, proceed := vibetest.Held(vibetest.Edit("shop.json", `"shop"`, `"shop",`))
	d.Model.Play(vibetest.Bash("touch asked"), vibetest.Read("shop.json"), vibetest.Edit("shop.json", "8080", "8080,"), second,
		vibetest.Edit("shop.json", "8080,", "8080"), scripted.Say("A comma was missing in `shop.json:2`."))
	// VS Code drops the request if diagnostics arrive meanwhile, and then says that there is no action.
	vibetest.Until(d.T, "the code actions", func() bool {
		code.Press("Escape")
		code.AwaitGone(".action-widget, .monaco-editor-overlaymessage")
		code.Press("Control+.")
		code.Await(".action-widget, .monaco-editor-overlaymessage")
		return code.Count(`.action-widget .monaco-list-row.focused:has-text("vibe: fix this")`) > 0
	})
	d.photograph("actions")
	code.Press("Enter")
	code.Await(status("1 approval"))
	code.Await(toast("touch asked"))
	vibetest.Contains(d.T, d.Heard().Text(), "Fix this.", `"port":8080`, "Expected comma")
	d.photograph("approval")

	code.Click(`.activitybar a[aria-label^="vibed"]`)
	panel := code.Webview(browsertest.Card("touch asked"))
	code.AwaitGone(toast("touch asked"))
	panel.AwaitTrue(`getComputedStyle(document.body).backgroundColor === "rgb(24, 24, 24)"`) // the theme's side bar
	d.photograph("panel")
	panel.Answer("touch asked", "Allow")
	d.AwaitFile("asked")

	// The model gets what is known 1.5 s after an edit, so it is the next edit that must tell of this one's error.
	vibetest.Until(d.T, "a second error", func() bool { return code.Count(".squiggly-error") == 2 })
	code.Await(status("thinking"))
	proceed()
	terminal.WantEnd(1, event.Completed)
	vibetest.Contains(d.T, d.Heard().Results()[3], "Trailing comma")
	d.awaitBuffer("shop.json", replaced(typed, `"shop"`, `"shop",`))
	code.Await(unsaved("shop.json"))
	d.WantFile("shop.json", broken)

	code.Click(browsertest.Editor("shop.json")) // the panel keeps the keys while it has the focus
	code.OpenFile("notes.txt", 1)
	panel.Click(`.markdown a:text-is("shop.json:2")`)
	code.Await(browsertest.Editor("shop.json") + ".focused")
	code.Await(`.statusbar-item:has-text("Ln 2, Col 1")`)
	d.photograph("done")

	code.Run("vibe: undo")
	d.awaitBuffer("shop.json", typed)
	terminal.Await(event.GenerationUndone, 1)
	d.WantNoFile("asked")
	d.WantFile("shop.json", broken)

	code.Run("File: Revert File")
	code.AwaitGone(unsaved("shop.json"))
	d.awaitBuffer("shop.json", broken)
	d.Model.Play(vibetest.Read("shop.json"), vibetest.Edit("shop.json", `"shop"`, `"shop",`), scripted.Say("Fixed."))
	code.Press("Control+Alt+.")
	terminal.Await(event.TurnEnded, 2)
	d.awaitDisk("shop.json", replaced(broken, `"shop"`, `"shop",`))
	code.AwaitGone(unsaved("shop.json"))
}

func (d desk) reviewHunks(terminal *vibetest.View) {
	code := d.code
	code.OpenFile("prices.py", 1)
	first := []string{"def net(price):\n    return price", "def net(price):\n    return round(price, 2)"}
	last := []string{"def gross(price):\n    return price", "def gross(price):\n    return price * 1.19"}
	d.Model.Play(vibetest.Read("prices.py"), vibetest.Edit("prices.py", first[0], first[1]), vibetest.Edit("prices.py", last[0], last[1]),
		scripted.Say("Rounded the net price, and added the tax."))
	code.Run("vibe: ask")
	code.Fill(`.quick-input-box input[placeholder="What should be done?"]`, "round and add tax")
	code.Press("Enter")
	terminal.Await(event.TurnEnded, 3)
	d.awaitDisk("prices.py", replaced(prices, append(first, last...)...))

	code.Click(`.pane:has(.title:text-is("Changes")) .monaco-list-row[aria-label="prices.py"]`)
	lens := func(text string) string { return `.monaco-diff-editor .codelens-decoration :text("` + text + `")` }
	code.Await(lens("Revert"))
	code.Click(lens("Keep") + " >> nth=0")
	code.Await(lens("Kept"))
	d.photograph("review")
	code.Click(`.monaco-diff-editor .codelens-decoration:has-text("Keep") a:has-text("Revert")`)
	code.Await(lens("Reverted"))
	d.awaitDisk("prices.py", replaced(prices, first...))
	code.Click(`.tab:has-text("prices.py"):not(:has-text("generation"))`)
	d.awaitBuffer("prices.py", replaced(prices, first...))
}

func (d desk) answerElsewhere(terminal *vibetest.View) {
	code := d.code
	code.Click(`.activitybar a[aria-label^="Explorer"]`)
	code.OpenFile("notes.txt", 1)
	const tricky = `touch '[here](command:workbench.action.closeAllEditors)' '$(bug)'`
	d.Model.Play(vibetest.Bash(tricky), vibetest.Bash(`touch allowed && echo "$VIRTUAL_ENV" > notes.txt`), scripted.Say("See [this](command:vibed.undo)."))
	code.Run("vibe: fix this")
	code.Await(toast("(command:workbench.action.closeAllEditors)"))
	if links := code.Count(toast("closeAllEditors") + " .notification-list-item-message a"); links != 1 {
		d.T.Errorf("the notification has %d links, want only vibed's own", links)
	}
	code.Click(toast("closeAllEditors") + ` a:text("needs your answer")`)
	code.Await(browsertest.Choice("Deny with a reason"))
	vibetest.Contains(d.T, code.Text(".quick-input-title"), tricky)
	d.photograph("answer")
	terminal.Decide(terminal.Await(event.ApprovalOpened, 2), event.Deny)
	code.AwaitGone(toast("closeAllEditors"))
	code.AwaitGone(browsertest.Choice("Deny with a reason"))

	code.Await(toast("VIRTUAL_ENV"))
	code.Click(status("1 approval"))
	code.Pick("this call only")
	code.Await(toast("See [this]"))
	if code.Count(toast("See [this]")+" .notification-list-item-message a") > 0 {
		d.T.Error("the model's answer became a link")
	}
	d.photograph("ended")
	d.awaitBuffer("notes.txt", d.Path("env")+"\n")
	terminal.Await(event.TurnEnded, 4)
}

func (d desk) stopAndRestart(terminal *vibetest.View) {
	held, _ := vibetest.Held(scripted.Say("Never said."))
	d.Model.Play(held)
	turn := terminal.Say("think for ever")
	d.code.Await(status("thinking"))
	d.code.Run("vibe: stop")
	terminal.WantEnd(turn, event.Interrupted)
	d.code.AwaitGone(status("thinking"))

	d.code.Run("vibe: show the panel")
	d.code.Webview(`#thread:has-text("think for ever")`)
	d.Want(0, "stop")
	d.code.Webview("#message").Eval(`document.body.classList.add("former")`, nil)
	d.Status() // another view starts the next daemon, and no turn tells of it
	d.Model.Play(scripted.Say("It holds a path."))
	panel := d.code.Webview(`body:not(.former) #thread:has-text("think for ever")`)
	panel.Say("What is in the notes?")
	panel.AwaitThread("It holds a path.")
}
