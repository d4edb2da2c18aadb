package agenttools_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
	"vibed/internal/vibetest/browsertest"
)

func browse(t *testing.T, link string) *browsertest.Page {
	t.Helper()
	page := browsertest.Open(t, link)
	page.Await("#connection.live")
	return page
}

// inspect audits the page, and saves a screenshot if VIBED_SCREENSHOTS names a folder for them.
func inspect(t *testing.T, page *browsertest.Page, name string) {
	t.Helper()
	for _, violation := range page.Audit() {
		t.Errorf("%s: %s", name, violation)
	}
	if folder := os.Getenv("VIBED_SCREENSHOTS"); folder != "" {
		page.Screenshot(filepath.Join(folder, name+".png"))
	}
}

func TestThePanelAnswersQuestions(t *testing.T) {
	env := start(t, nil, ask("Which store should the <b>cache</b> use?", "SQLite", "Postgres, which production has already"), ask("Any notes?"), ask("A name?", "Otto"))
	panel := env.Status().Panel
	page, guest := browse(t, panel.Link(panel.Token)), browse(t, panel.Link(panel.GuestToken))
	page.Say("Add a cache.")
	guest.Await(browsertest.Card("Waiting for the owner"))
	Same(t, "the guest's controls", guest.Count(".approval :is(button, textarea)"), 0)
	inspect(t, page, "question")
	page.Answer("<b>cache</b>", "SQLite")
	page.Fill(browsertest.Card("Any notes?")+" >> textarea", "Keep it small.")
	page.Press("Enter")
	page.Await(browsertest.Card("A name?"))
	page.Resize(320, 640)
	page.SetDark(true)
	inspect(t, page, "question-narrow")
	page.Answer("A name?", "Decline")
	page.Await(".ending")
	Contains(t, strings.Join(env.Heard().Results(), "|"), "answered: SQLite|The user answered: Keep it small.|The user declined")
	guest.Reload()
	guest.AwaitThread("Answered by panel: Keep it small.")
}

func TestThePanelHandsOverAPlan(t *testing.T) {
	env := start(t, nil, propose("Rewrite everything."), propose(plan), Bash("touch made"))
	env.Setenv("VIBED_MODE", "plan")
	panel := env.Status().Panel
	page := browse(t, panel.Link(panel.Token))
	page.Say("Plan a greeting.")
	page.Fill(browsertest.Card("Rewrite everything.")+" >> textarea", "Smaller.")
	page.Answer("Rewrite everything.", "Revise")
	page.Await(".approval li code")
	inspect(t, page, "plan")
	page.Answer("Add a greeting", "Start in auto mode")
	page.Await(`[data-turn="2"] .ending`)
	page.Await("#status:has-text('auto')")
	Contains(t, page.Text("#thread"), "Changes asked for by panel: Smaller.", "Accepted by panel", "Carry out the plan: Add a greeting")
	page.Click(".consultation summary:has-text('Add a greeting')")
	page.AwaitThread("Leave the rest alone.")
	inspect(t, page, "planned")
	Same(t, "the work being done", env.Exists("made"), true)
}

func TestThePanelPinsTheListAndFoldsSubagents(t *testing.T) {
	held, release := Held(scripted.Say("It is **alpha**, in `a.txt:1`."))
	defer release()
	env := start(t, Files{"a.txt": "alpha\n"}, todo("completed Read the issue", "in_progress Study the <code>", "pending Mend it"), delegate("Study a", "Study the log"))
	env.Model.Play(byTask(map[string][]scripted.Reply{"Study a": {Read("a.txt"), held}, "Study the log": {Bash("git log", "touch x"), held}})...)
	panel := env.Status().Panel
	page := browse(t, panel.Link(panel.Token))
	page.Say("Mend the fault.")
	page.AwaitThread("2 calls")
	page.Await(".glimpse:has-text('read a.txt')")
	page.Await(`#todos [data-status="in_progress"]:has-text("Study the <code>")`)
	Same(t, "the calls in sight", page.Count(".delegated .call"), 0)
	inspect(t, page, "working")
	page.Click("text=subagent: Study the log")
	page.Await(`.delegated .call[data-state="denied"]`)
	release()
	page.Await(".report strong")
	page.Await(".ending")
	page.Click("text=to-do list: 1 of 3")
	page.Await("#thread .todos:has-text('Mend it')")
	inspect(t, page, "worked")
	page.Reload()
	page.Await("#todos:has-text('1 of 3 done')")
	view := env.Attach("test")
	_, err := view.Switch(env.Context(), "")
	Must(t, err)
	page.AwaitGone("#todos")
}
