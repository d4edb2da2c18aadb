package setup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"vibed/internal/environ"
	"vibed/internal/printable"
)

// An hx is the installed Helix.
type hx struct {
	path     string
	env      []string
	builtIn  []language
	progress bool // it knows progressKey; to an older one, that would spoil all of config.toml
}

func helixPrograms() []string { return []string{"hx", "helix"} }

// findHelix reads the built-in languages.toml out of the program's file. `hx --health` would name each
// language's servers too, but not which features Helix takes from which.
func findHelix(ctx context.Context, m Machine) (*hx, error) {
	found := m.find(helixPrograms()...)
	if len(found) == 0 {
		return nil, errors.New("neither hx nor helix is on PATH; it is needed to learn each language's own servers")
	}
	h := &hx{path: found[0], env: m.Env}
	if h.learn(h.path) {
		return h, nil
	}
	// Most packages put a wrapper on PATH. Helix's last runtime folder lies beside the real program.
	health, err := h.health(ctx, nil)
	if err != nil {
		return nil, err
	}
	_, folders, _ := strings.Cut(health, "Runtime directories: ")
	folders, _, _ = strings.Cut(folders, "\n")
	if dir := filepath.Dir(folders[strings.LastIndexByte(folders, ';')+1:]); filepath.IsAbs(dir) {
		for _, name := range append(helixPrograms(), ".hx-wrapped") {
			if h.learn(filepath.Join(dir, name)) {
				return h, nil
			}
		}
	}
	return nil, fmt.Errorf("cannot find the built-in languages of %s, which must be Helix 23.10 or later; docs/editors.md#helix says how to set it up by hand", h.path)
}

// learn reports whether file is Helix itself. It reads the copy of languages.toml inside the program:
// `hx --health` names the servers too, but leaves out which features Helix takes from each.
func (h *hx) learn(file string) bool {
	data, _ := os.ReadFile(file)
	start := bytes.Index(data, []byte("\n[language-server]\n"))
	if start < 0 {
		return false
	}
	// Nothing marks the end but that the program's other strings are no TOML.
	text := string(data[start:min(len(data), start+4<<20)])
	all, _ := statements(text)
	var defaults languages
	if len(all) == 0 || decode(text[:all[len(all)-1].end], &defaults) != nil {
		return false
	}
	h.builtIn, h.progress = defaults.Entries, bytes.Contains(data, []byte(progressKey))
	return len(h.builtIn) > 0
}

// health runs `hx --health` with this languages.toml, apart from the user's files and any project's.
func (h *hx) health(ctx context.Context, languages []byte, topic ...string) (string, error) {
	dir, err := os.MkdirTemp("", "vibed-helix")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	// Helix looks for a project's settings as far up as the first .git.
	err = errors.Join(os.Mkdir(filepath.Join(dir, ".git"), 0o700), os.Mkdir(filepath.Join(dir, "helix"), 0o700),
		os.WriteFile(filepath.Join(dir, "helix", "languages.toml"), languages, 0o600))
	if err != nil {
		return "", err
	}
	env := environ.Set(environ.Set(h.env, "XDG_CONFIG_HOME", dir), "XDG_CACHE_HOME", dir)
	return output(ctx, environ.Set(env, "NO_COLOR", "1"), dir, append([]string{h.path, "--health"}, topic...)...)
}

// accepts asks Helix, which drops the whole file for one fault in it.
func (h *hx) accepts(ctx context.Context, c change) error {
	data, err := c.old.Encode(c.text)
	if err != nil {
		return err
	}
	if !bytes.HasSuffix(data, []byte(c.text)) {
		return errors.New("it is not in UTF-8, so Helix ignores it")
	}
	health, err := h.health(ctx, data, h.builtIn[0].Name)
	if _, complaint, refused := strings.Cut(health, "Error parsing user language config"); refused {
		complaint, _, _ = strings.Cut(complaint, "Using default language config")
		_, complaint, _ = strings.Cut(complaint, ":")
		complaint = strings.ReplaceAll(complaint, "\x1b[m", "")
		return fmt.Errorf("it is refused by Helix: %s", printable.Prose(printable.Cut(strings.TrimSpace(complaint), 500)))
	}
	return err
}
