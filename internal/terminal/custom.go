package terminal

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/spelling"
	"vibed/internal/terminal/prompt"
	"vibed/internal/terminal/styled"
)

// sendCustom sends a line that names no built-in command. The daemon expands it, and a slip is not sent.
func (v *view) sendCustom(name, line string, undo func()) {
	v.call(func(ctx context.Context, c *client.Client) (func(), error) {
		list, err := c.Commands(ctx)
		return func() {
			if slices.ContainsFunc(list.Commands, func(c api.Command) bool { return strings.EqualFold("/"+c.Name, name) }) {
				v.say(api.Message{Text: line}, undo)
				return
			}
			v.refuse(fmt.Sprintf("There is no command %s; %s A space before the slash sends it as a message.", name, instead(name, list)))
			undo()
		}, err
	}, undo)
}

// instead names the command that a slip stood for, if there is one.
func instead(typed string, custom api.Commands) string {
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	for _, c := range custom.Commands {
		names = append(names, "/"+c.Name)
	}
	if meant := spelling.Meant(typed, names); meant != "" {
		return "did you mean " + meant + "?"
	}
	return "/help lists them."
}

// withCustom fetches the custom commands, and calls then on the view's goroutine. Without a daemon there are none.
func (v *view) withCustom(then func(api.Commands)) {
	v.beside(func() func() {
		var list api.Commands
		if c := v.link.Attached(); c != nil {
			list, _ = c.Commands(v.ctx) // a lost daemon is shown anyway
		}
		return func() { then(list) }
	})
}

// helpCustom follows the help on what is built in.
func (v *view) helpCustom(list api.Commands) {
	var lines []prompt.Choice
	for _, c := range list.Commands {
		lines = append(lines, prompt.Choice{Text: "/" + c.Name + " " + c.Hint, About: c.Description})
	}
	if lines != nil {
		v.out.Print(v.columns(lines)...)
	}
	for _, problem := range list.Problems {
		v.out.Note(styled.Faint, problem)
	}
}

// offerCustom adds the custom commands to the menu that has just opened.
func (s *screen) offerCustom() {
	opening := s.menu.opening
	s.withCustom(func(list api.Commands) {
		if s.menu.opening != opening || len(list.Commands) == 0 {
			return
		}
		for _, c := range list.Commands {
			s.menu.offered = append(s.menu.offered, prompt.Choice{Text: "/" + c.Name, About: c.Description})
		}
		s.menu.search()
	})
}
