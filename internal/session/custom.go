package session

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"vibed/agent/tools"
	"vibed/internal/api"
	"vibed/internal/custom"
	"vibed/internal/event"
	"vibed/internal/output"
)

// catalogRoom is what the names and descriptions of skills may add to each request, in bytes.
const catalogRoom = 1800

// site is where a view's rules, skills and commands are.
func (h *Hub) site(view View) custom.Site { return custom.At(h.Root, h.Folders, view.Launch.Env) }

// commandSite keeps the text of the user's own commands from a guest.
func (h *Hub) commandSite(view View) custom.Site {
	site := h.site(view)
	if view.Guest {
		site.Config = ""
	}
	return site
}

// Commands lists the custom commands that a view can send.
func (h *Hub) Commands(view View) api.Commands {
	found, faults := h.commandSite(view).Commands()
	list, hidden := api.Commands{Commands: []api.Command{}}, h.hidden(view)
	for _, c := range found {
		list.Commands = append(list.Commands, api.Command{Name: c.Name, Description: hidden.scrub(c.Description), Hint: hidden.scrub(c.Hint), Path: c.File.Name})
	}
	if !view.Guest { // they may say where a link leads
		list.Problems = sentences(faults)
	}
	return list
}

// expand returns what a message's text stands for, which is the text itself unless it names a custom command.
func (h *Hub) expand(view View, text string) (string, error) {
	if !strings.HasPrefix(text, "/") {
		return text, nil
	}
	text, err := h.commandSite(view).Expand(text, api.MaxMessage)
	if err != nil {
		return "", api.Invalid.Errorf("%v", err)
	}
	return text, nil
}

func sentences(faults []error) (texts []string) {
	const most = 10
	for _, fault := range faults[:min(len(faults), most)] {
		texts = append(texts, fault.Error()+".")
	}
	if len(faults) > most {
		texts = append(texts, fmt.Sprintf("%d more files are left out.", len(faults)-most))
	}
	return texts
}

// skillTools is empty if there is no skill.
func (t *turn) skillTools() []tools.Tool {
	site := t.hub.site(t.view)
	skills, faults := site.Skills()
	for _, text := range sentences(faults) {
		t.tell(event.Setup, text)
	}
	if len(skills) == 0 {
		return nil
	}
	catalog, whole := custom.Catalog(skills, catalogRoom)
	if !whole {
		catalog += "\nThere are more; give no name to list them."
	}
	return []tools.Tool{tools.Skill(t.setup.secrets.scrub(catalog), func(ctx context.Context, name string) (string, error) {
		if i := slices.IndexFunc(skills, func(s custom.Skill) bool { return strings.EqualFold(s.Name, name) }); i >= 0 {
			return site.Load(ctx, skills[i], filepath.Join(t.hub.Folders.Output(), "skills"))
		}
		all, _ := custom.Catalog(skills, output.Limit)
		if name == "" {
			return all, nil
		}
		return "", fmt.Errorf("there is no skill %.80q; the skills are:\n%s", name, all)
	})}
}
