package terminal

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/config"
	"vibed/internal/terminal/prompt"
	"vibed/internal/terminal/styled"
)

// A command is a line that begins with a slash.
type command struct {
	name, argument, about string
	// choices, if set, lists its arguments. Without one, the command offers these and does not run.
	choices lister
	// run calls undo if the line should be given back to the user.
	run func(v *view, argument string, undo func())
}

// commands is the table that help, completion and dispatch all read. A feature adds its command here.
func commands() []command {
	return []command{
		{"/model", "[NAME]", "pick this session's model", listModels, func(v *view, name string, undo func()) {
			v.configure(config.Choices{Model: name}, undo)
		}},
		{"/mode", "[MODE]", "pick how much runs unasked", listModes, func(v *view, mode string, undo func()) {
			v.configure(config.Choices{Mode: mode}, undo)
		}},
		{"/new", "", "start a new session", nil, func(v *view, _ string, undo func()) { v.resume("", undo) }},
		{"/resume", "[SESSION]", "go back to a session", listSessions, (*view).resume},
		{"/sessions", "", "list the sessions", nil, (*view).sessions},
		{"/fork", "[TURN]", "go on in a copy of this session, up to a turn", nil, (*view).fork},
		{"/export", "[FILE]", "write this session as Markdown, or as a .jsonl file", nil, (*view).export},
		{"/compact", "", "replace the model's history with a summary", nil, (*view).compact},
		{"/queue", "TEXT", "send as a turn of its own, without steering", nil, func(v *view, text string, undo func()) {
			v.say(api.Message{Text: text, Queue: true}, undo)
		}},
		{"/output", "[N]", "unfold the latest tool call, or the Nth latest", nil, (*view).unfold},
		{"/reasoning", "[N]", "unfold the latest reasoning, or the Nth latest", nil, (*view).unfoldReasoning},
		{"/todo", "", "show the whole to-do list", nil, func(v *view, _ string, _ func()) { v.out.PrintTodos() }},
		{"/skip", "", "skip the running check", nil, (*view).skip},
		{"/log", "[COUNT]", "list the latest generations", nil, (*view).log},
		{"/diff", "[N]", "show a generation, or its --file PATH, --hunk K or --attempt K", nil, (*view).diff},
		{"/undo", "[N]", "take back a generation, or its --file PATH or --hunk K", nil, (*view).undo},
		{"/restore", "N", "go back to a generation, or its --attempt K", nil, (*view).restore},
		{"/name", "[N] NAME", "name a generation", nil, (*view).name},
		{"/help", "", "list the commands and keys", nil, func(v *view, _ string, _ func()) { v.help() }},
		{"/quit", "", "leave; a running turn goes on", nil, func(v *view, _ string, _ func()) { v.leave(nil) }},
	}
}

// parseCommand returns a command without a name for a line that is a message, as one that begins with a
// path is, and one without run for a name that it does not know.
func parseCommand(line string) (c command, argument string) {
	if slices.Contains([]string{"exit", "quit", "/exit"}, line) { // as in a shell, and no task for a model
		line = "/quit"
	}
	name := line
	if end := strings.IndexFunc(line, unicode.IsSpace); end >= 0 {
		name, argument = line[:end], strings.TrimSpace(line[end:])
	}
	if !strings.HasPrefix(name, "/") || strings.ContainsAny(name[1:], "/.*") {
		return command{}, ""
	}
	if i := slices.IndexFunc(commands(), func(c command) bool { return c.name == name }); i >= 0 {
		return commands()[i], argument
	}
	return command{name: name}, argument
}

// submit takes a line from the user, and calls undo if nothing came of it.
func (v *view) submit(line string, undo func()) {
	switch c, argument := parseCommand(line); {
	case v.confirmed(line), strings.TrimSpace(line) == "":
	case c.name == "":
		v.say(api.Message{Text: line}, undo)
	case c.run == nil:
		v.sendCustom(c.name, line, undo)
	case c.argument == "" && argument != "":
		v.refuse(c.name + " takes no argument.")
		undo()
	case c.choices != nil && argument == "":
		v.list(c)
	default:
		c.run(v, argument, undo)
	}
}

func (v *view) configure(choices config.Choices, undo func()) {
	was := v.description
	v.call(func(ctx context.Context, c *client.Client) (func(), error) {
		d, err := c.Configure(ctx, api.Configuration{Choices: choices})
		return func() {
			if v.described(d); d.Choices == was.Choices {
				v.out.Note(styled.Faint, cmp.Or(choices.Model, choices.Mode)+" is in use already.")
			} else if slices.ContainsFunc(v.turns, v.shows) {
				v.out.Note(styled.Faint, "This applies from the next turn.")
			}
		}, err
	}, undo)
}

func (v *view) resume(session string, undo func()) {
	if session != "" && session == v.session {
		v.out.Note(styled.Faint, "That is the current session.")
		return
	}
	v.call(func(ctx context.Context, c *client.Client) (_ func(), err error) {
		if session == "" {
			_, err = c.Switch(ctx, "")
		} else {
			_, err = c.Resume(ctx, session)
		}
		return nil, err
	}, undo)
}

func (v *view) unfold(argument string, undo func()) {
	nth, err := strconv.Atoi(cmp.Or(argument, "1"))
	if err != nil || !v.out.Unfold(nth) {
		v.refuse("There is no such tool call; 1 is the latest.")
		undo()
	}
}

func (v *view) unfoldReasoning(argument string, undo func()) {
	nth, err := strconv.Atoi(cmp.Or(argument, "1"))
	if err != nil || !v.out.UnfoldReasoning(nth) {
		v.refuse("There is no such reasoning; 1 is the latest.")
		undo()
	}
}

func (v *view) list(listed command) {
	d := v.description
	v.call(func(ctx context.Context, c *client.Client) (func(), error) {
		choices, err := listed.choices(ctx, c, d)
		return func() {
			v.out.Print(v.columns(choices)...)
			v.out.Note(styled.Faint, fmt.Sprintf("Pick one with %s %s.", listed.name, strings.Trim(listed.argument, "[]")))
		}, err
	}, nil)
}

func (v *view) help() {
	var lines []prompt.Choice
	for _, c := range commands() {
		lines = append(lines, prompt.Choice{Text: c.name + " " + c.argument, About: c.about})
	}
	if v.out.Print(v.columns(lines)...); v.out.Width > 0 {
		v.out.Print(v.columns(keyHelp())...)
	}
	v.withCustom(v.helpCustom)
}

func (v *view) columns(choices []prompt.Choice) (rows []string) {
	column := 0
	for _, c := range choices {
		column = max(column, styled.Width(styled.Plain.Paint(c.Text))+2)
	}
	for _, c := range choices {
		name := styled.Cyan.Paint(c.Text)
		if about := strings.Trim(c.Label+" · "+c.About, " ·"); about == "" {
			rows = append(rows, name)
		} else {
			frame := styled.Frame{Width: v.out.Width, First: name + strings.Repeat(" ", column-styled.Width(name)), Rest: strings.Repeat(" ", column)}
			rows = append(rows, frame.Wrap(styled.Plain.Span(about))...)
		}
	}
	return rows
}
