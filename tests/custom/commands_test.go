package custom_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vibed/internal/event"
	. "vibed/internal/vibetest"
	"vibed/internal/vibetest/browsertest"
	"vibed/internal/vibetest/ptytest"
)

const review = "---\ndescription: Review a <b>branch</b>\nargument-hint: [branch] [focus]\n---\nReview $1 for $2.\n"

func TestTheDaemonExpandsCommands(t *testing.T) {
	env := start(t, Files{
		".claude/commands/Review.MD": notepad(review), ".vibed/commands/git/sync.md": "# Sync\n!`touch ran` $ARGUMENTS",
		".vibed/commands/undo.md": "Shadowed.", ".vibed/commands/mine.md": "The repository's.", ".vibed/commands/bad.md": "---\ndescription: x\n",
	})
	own(env, "commands/mine.md", "My own.")
	env.Write(env.Home+"/private", "hush")
	link(env, env.Home+"/private", ".vibed/commands/leak.md")
	for line, want := range map[string]string{
		`/review main "slow code" and more`: "Review main for slow code.\n\nand more",
		"/git:sync $1 $(touch ran)":         "# Sync\n!`touch ran` $1 $(touch ran)",
		"/mine":                             "My own.",
		"/undo":                             "/undo",
		"/etc/hosts is odd":                 "/etc/hosts is odd",
	} {
		env.Want(0, "run", line)
		Same(t, line, said(env), want)
	}
	env.WantNoFile("ran")
	Contains(t, env.Want(2, "run", "/bad").Stderr, "bad.md", "no closing ---")
	Contains(t, env.Want(2, "run", "/leak").Stderr, "outside the workspace")

	list, err := env.Attach("test").Commands(env.Context())
	Must(t, err)
	var lines []string
	for _, c := range list.Commands {
		lines = append(lines, c.Name+"|"+c.Hint+"|"+c.Description)
	}
	Same(t, "the list", strings.Join(lines, "\n"), "git:sync|[ARGUMENTS]|Sync\nmine||My own.\nreview|[branch] [focus]|Review a <b>branch</b>")
	Contains(t, strings.Join(list.Problems, "\n"), "/undo is built in", "bad.md", "leak.md")
}

func TestTheTerminalCompletesAndListsCommands(t *testing.T) {
	env := start(t, Files{".vibed/commands/review.md": review, ".vibed/commands/help.md": "Shadowed."})
	w := ptytest.Start(t, env.Command(), 100, 50)
	w.Await("panel ", "›")
	w.Type("/rev")
	w.Await("Review a <b>branch</b>")
	w.Type("\t")
	w.Say("main speed")
	w.Await("turn 1 done")
	Same(t, "the message", said(env), "Review main for speed.")
	w.Say("/help")
	w.Await("/review [branch] [focus]", "/help is built in")
	w.Say("/nosuch thing")
	w.Await("There is no command /nosuch")
	Same(t, "the requests", len(env.Model.Requests()), 1)
}

func TestThePanelCompletesCommands(t *testing.T) {
	env := start(t, Files{".vibed/commands/review.md": review, ".vibed/commands/rename.md": "Rename."})
	own(env, "commands/mine.md", "My own.")
	panel := env.Status().Panel
	page := browsertest.Open(t, panel.Link(panel.Token))
	page.Await("#connection.live")
	page.Fill("#message", "/")
	page.Await("#commands >> text=/mine")
	page.Type("re")
	page.AwaitGone("#commands >> text=/mine")
	Contains(t, page.Text("#commands"), "Review a <b>branch</b>")
	for _, violation := range page.Audit() {
		t.Error(violation)
	}
	if folder := os.Getenv("VIBED_SCREENSHOTS"); folder != "" {
		page.Screenshot(filepath.Join(folder, "commands.png"))
	}
	page.Press("ArrowDown", "Enter")
	page.Type("main speed")
	page.Press("Enter")
	page.AwaitThread("Review main for speed.")

	guest := page.Tab(panel.Link(panel.GuestToken))
	guest.Await("#connection.live")
	guest.Fill("#message", "/")
	guest.Await("#commands >> text=/review")
	Lacks(t, guest.Text("#commands"), "mine")
	guest.Say("/mine")
	guest.AwaitThread("/mine")
}

func TestACommandIsAnEditorAction(t *testing.T) {
	env := start(t, Files{"a.txt": "one\n", ".vibed/commands/tidy.md": "Tidy this."})
	editor := env.Editor(nil)
	editor.Open("a.txt", "one\n")
	offers := func(title string) {
		Until(t, title, func() bool {
			for _, action := range editor.Actions("a.txt") {
				if action.Title == title {
					return true
				}
			}
			return false
		})
	}
	offers("vibe: /tidy")
	editor.Type("a.txt", "unsaved\n")
	editor.Pick("a.txt", "vibe: /tidy")
	env.Attach("test").WantEnd(1, event.Completed)
	Contains(t, said(env), "Tidy this.", "a.txt", "unsaved")

	editor.Open(".vibed/commands/New one.md", "")
	editor.Type(".vibed/commands/New one.md", "Something new.")
	editor.Save(".vibed/commands/New one.md")
	offers("vibe: /new-one")
}
