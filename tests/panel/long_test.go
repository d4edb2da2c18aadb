package panel_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vibed/internal/event"
	"vibed/internal/scripted"
	"vibed/internal/store"
	"vibed/internal/vibetest"
)

// afterLongSession starts a daemon whose current session has nine events for each of its turns.
func afterLongSession(env *vibetest.Env, turns int) desk {
	env.Status()
	env.Want(0, "stop")
	log, err := store.Open(filepath.Join(env.Folders().Workspace, "events.db"))
	vibetest.Must(env.T, err)
	events := []event.Event{{Type: event.SessionSwitched, Session: "long"}}
	for turn := 1; turn <= turns; turn++ {
		for _, e := range []event.Event{
			{Type: event.TurnQueued, Summary: fmt.Sprint("Title ", turn)},
			{Type: event.Message, Role: event.User, Author: "terminal", Text: fmt.Sprintf("Task %d.", turn)},
			{Type: event.TurnStarted}, {Type: event.StepStarted}, {Type: "from.the.future"}, {Type: "constructor"},
			{Type: event.Message, Role: event.Assistant, Text: fmt.Sprintf("Answer %d.", turn)},
			{Type: event.StepFinished}, {Type: event.TurnEnded, State: event.Completed},
		} {
			e.Session, e.Turn = "long", turn
			events = append(events, e)
		}
	}
	vibetest.Must(env.T, log.Append(events...))
	vibetest.Must(env.T, log.Close())
	return attach(env)
}

func TestALongSessionOpensAtItsEndAndPagesBack(t *testing.T) {
	t.Parallel()
	const turns = 300
	pieces := make(chan string, 2)
	env := vibetest.Start(t, nil, scripted.Pieces(pieces))
	d := afterLongSession(env, turns)
	page := d.open(d.Token)
	const atEnd = "scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 2"
	page.AwaitThread("Answer 300.")
	page.AwaitTrue(atEnd)
	page.Await("#session .title:text-is('Title 1')")
	shown := page.Count(".turn")
	want(t, "only the end being loaded", shown < 50, true)

	page.Eval("scroller.scrollTop = 0", nil)
	page.Await("#latest")
	place := fmt.Sprintf(`Math.round(document.querySelector("[data-turn='%d']").getBoundingClientRect().top)`, turns-shown+2)
	was := value[int](page, place)
	page.Click("#earlier")
	page.AwaitThread(fmt.Sprintf("Answer %d.", turns-shown))
	var story []string
	for turn := turns - shown; turn <= turns; turn++ {
		story = append(story, fmt.Sprintf("Task %d.", turn), fmt.Sprintf("Answer %d.", turn))
	}
	wantOnce(t, page, story...)

	d.terminal.Say("One more.")
	pieces <- strings.Repeat("A paragraph.\n\n", 50)
	page.AwaitThread("A paragraph.")
	if now := value[int](page, place); now < was-1 || now > was+1 {
		t.Errorf("what was being read moved from %d to %d", was, now)
	}
	page.Click("#latest")
	page.Fill("#message", "one\ntwo\nthree\nfour")
	page.Type("!")
	pieces <- strings.Repeat("Another one.\n\n", 50)
	close(pieces)
	page.Await("[data-turn='301'] .ending")
	page.AwaitTrue(atEnd)
}

func TestAPageThatFollowsLetsGoOfWhatScrolledAway(t *testing.T) {
	flood := slices.Repeat([]scripted.ToolCall{{Name: "missing"}}, 260)
	d := start(t, nil, slices.Repeat([]scripted.Reply{scripted.Calls(flood...)}, 4)...)
	page := d.open(d.Token)
	page.Say("The task.")
	page.Await("#earlier")
	page.Await(".ending")
	want(t, "the number of calls kept", page.Count(".call"), len(flood))
}
