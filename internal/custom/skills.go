package custom

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"vibed/internal/printable"
)

// A Skill is a folder with a SKILL.md, of which only the front matter is kept.
type Skill struct {
	Name, Description string
	File              File // its SKILL.md
}

// The limits of the format.
const (
	maxName        = 64
	maxDescription = 1024
)

// Skills returns the skills that the model may load, and what is wrong with others. Of two with one
// name the workspace's counts.
func (s Site) Skills() (skills []Skill, faults []error) {
	var met troubles
	workspace, own := s.folders("skills")
	for _, folder := range slices.Concat(workspace, own) {
		names, err := s.entries(folder)
		met.add(err)
		for _, name := range names {
			skill, err := s.skillIn(folder.child(name))
			met.add(err)
			if skill.Name != "" && !slices.ContainsFunc(skills, func(other Skill) bool { return other.Name == skill.Name }) {
				skills = append(skills, skill)
			}
		}
	}
	return skills, met
}

// skillIn returns a skill without a name for a folder that has none for the model.
func (s Site) skillIn(folder File) (Skill, error) {
	file, found, err := s.find(folder, "SKILL.md")
	if !found {
		return Skill{}, err
	}
	d, err := s.document(file)
	if err != nil || slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(d.fields["disable-model-invocation"])) {
		return Skill{}, err
	}
	name, err := handle(cmp.Or(d.fields["name"], filepath.Base(folder.Path)))
	if err == nil && d.fields["description"] == "" {
		err = errors.New("its front matter has no description, by which the model would choose it")
	}
	if err != nil {
		return Skill{}, file.fault(err)
	}
	return Skill{name, printable.Cut(printable.Prose(d.fields["description"]), maxDescription), file}, nil
}

// Catalog lists skills, one a line, within room bytes of a JSON string. Descriptions are cut evenly, and
// only then are skills left out, which whole reports.
func Catalog(skills []Skill, room int) (list string, whole bool) {
	const shortest = 48
	for length := maxDescription; ; length = max(length*3/4, shortest) {
		var lines []string
		left := room
		for _, skill := range skills {
			line := fmt.Sprintf("%s: %s", skill.Name, printable.Cut(skill.Description, length))
			encoded, _ := json.Marshal(line) // whose quotes stand for the line break
			if left -= len(encoded); left < 0 {
				break
			}
			lines = append(lines, line)
		}
		if whole = len(lines) == len(skills); whole || length == shortest {
			return strings.Join(lines, "\n"), whole
		}
	}
}
