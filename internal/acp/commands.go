package acp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/event"
	"vibed/internal/printable"
)

// A command is a prompt that goes to the daemon and not to the model.
type command struct {
	name, about, hint string
	run               func(*session, context.Context, *client.Client, api.Reversal) error
}

const shownGenerations = 20

func commands() []command {
	return []command{
		{"undo", "Take back a generation", "its number or name; the latest if left out", (*session).undo},
		{"restore", "Bring the files to the state that a generation left", "its number or name", (*session).restore},
		{"diff", "Show what a generation changed", "its number or name; the latest if left out", (*session).showDiff},
		{"log", "List the latest generations", "", (*session).log},
	}
}

// commandsUpdate offers the built-in commands, and then the custom ones.
func commandsUpdate(custom []api.Command) sdk.SessionUpdate {
	var available []sdk.AvailableCommand
	add := func(name, about, hint string) {
		offered := sdk.AvailableCommand{Name: name, Description: about}
		if hint != "" {
			offered.Input = &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: hint}}
		}
		available = append(available, offered)
	}
	for _, c := range commands() {
		add(c.name, c.about, c.hint)
	}
	for _, c := range custom {
		add(c.Name, c.Description, c.Hint)
	}
	return sdk.SessionUpdate{AvailableCommandsUpdate: &sdk.SessionAvailableCommandsUpdate{AvailableCommands: available}}
}

// offerCustom adds the custom commands to the editor's, if they have changed. They are prompts like any
// other, which the daemon expands.
func (s *session) offerCustom(c *client.Client) {
	list, err := c.Commands(s.life)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil || slices.Equal(list.Commands, s.custom) {
		return
	}
	s.custom = list.Commands
	s.send(commandsUpdate(s.custom))
}

// commandIn leaves any other text that starts with a slash, such as a path, to the model.
func commandIn(text string) (_ command, words []string, found bool) {
	if words = strings.Fields(text); len(words) > 0 {
		for _, c := range commands() {
			if strings.EqualFold(words[0], "/"+c.name) {
				return c, words[1:], true
			}
		}
	}
	return command{}, nil, false
}

func (s *session) run(ctx context.Context, c *client.Client, command command, words []string) (err error) {
	s.locked(func() { s.last = nobody })
	wish := api.Reversal{Yes: slices.Contains(words, "--yes")}
	generation := strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "--yes" }), " ")
	if generation != "" && command.hint == "" {
		return api.Invalid.Errorf("/%s takes no argument", command.name)
	}
	if wish.Number, err = c.NumberOf(ctx, generation, "/log"); err != nil {
		return err
	}
	if err = command.run(s, ctx, c, wish); api.Unconfirmed.In(err) {
		again := strings.Join(strings.Fields("/"+command.name+" "+generation+" --yes"), " ")
		s.locked(func() { s.say(fmt.Sprintf("Nothing is changed yet: %v. To go ahead, send: %s", err, again)) })
		return nil
	}
	return err
}

func (s *session) locked(show func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	show()
}

func (s *session) undo(ctx context.Context, c *client.Client, wish api.Reversal) error {
	return s.report(c.Undo(ctx, wish))
}

func (s *session) restore(ctx context.Context, c *client.Client, wish api.Reversal) error {
	if wish.Number == 0 {
		return api.Invalid.Errorf("/restore takes a generation's number or name; /log lists them")
	}
	return s.report(c.Restore(ctx, wish))
}

func (s *session) report(made api.Generation, err error) error {
	if err == nil {
		made.Unsaved = slices.DeleteFunc(made.Unsaved, s.buffers.saved)
		s.locked(func() { s.say(made.Report()...) })
	}
	return err
}

func (s *session) showDiff(ctx context.Context, c *client.Client, wish api.Reversal) error {
	d, err := c.Generation(ctx, wish.Selection)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.say(logLine(d.Generation))
	for _, diff := range d.Diffs {
		var patch strings.Builder
		patch.WriteString(diff.Header)
		for _, h := range diff.Hunks {
			patch.WriteString(h.Text)
		}
		if s.write(vibedItself, fenced("diff", patch.String())); diff.Omitted {
			s.say(fmt.Sprintf("Too much to show here; vibed diff %d prints it.", d.Number))
		}
	}
	return nil
}

func (s *session) log(ctx context.Context, c *client.Client, _ api.Reversal) error {
	list, err := c.Generations(ctx)
	if err != nil {
		return err
	}
	var lines []string
	for _, g := range list[max(len(list)-shownGenerations, 0):] {
		lines = append(lines, logLine(g))
	}
	if len(lines) == 0 {
		lines = []string{"There are no generations yet."}
	}
	s.locked(func() { s.say(lines...) })
	return nil
}

func logLine(g api.Generation) string {
	parts := []string{fmt.Sprintf("%d: %s", g.Number, g.Title)}
	add := func(applies bool, text string) {
		if applies {
			parts = append(parts, text)
		}
	}
	add(g.Name != "", "named "+g.Name)
	add(len(g.Files) > 0, api.Few(g.Files))
	add(g.State != event.Completed, string(g.State))
	add(g.Verdict != event.Unchecked, "check "+g.Verdict)
	add(g.Unlanded, "not landed")
	return printable.Line(strings.Join(parts, " · "))
}
