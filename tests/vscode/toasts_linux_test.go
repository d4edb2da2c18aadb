package vscode_test

import (
	"vibed/internal/api"
	"vibed/internal/config"
	"vibed/internal/event"
	"vibed/internal/scripted"
	"vibed/internal/vibetest"
)

// askInABurst outruns VS Code, which shows three notifications in 800 ms and never a fourth.
func (d desk) askInABurst(terminal *vibetest.View) {
	code := d.code
	_, err := terminal.Configure(d.Context(), api.Configuration{Choices: config.Choices{Mode: "ask"}})
	vibetest.Must(d.T, err)
	d.Model.Play(vibetest.Bash("touch first", "touch second", "touch third", "touch fourth"),
		vibetest.Bash("touch fifth", "touch sixth", "touch seventh"),
		scripted.Call("ask_user", vibetest.Object{"question": "What then?"}), scripted.Say("Nothing."))
	answered := len(terminal.All(event.ApprovalOpened))
	deny := func(n int) {
		for range n {
			answered++
			terminal.Decide(terminal.Await(event.ApprovalOpened, answered), event.Deny)
		}
	}
	turn := terminal.Say("touch them all")
	code.Await(toast("touch fourth"))
	deny(7)
	code.Await(toast("What then?"))
	deny(1)
	terminal.WantEnd(turn, event.Completed)
	code.AwaitGone(toast("needs your answer"))
}
