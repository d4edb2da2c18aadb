package setup

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"vibed/internal/environ"
	"vibed/internal/version"
	neovimplugin "vibed/neovim-plugin"
)

// pathFile tells the plugin where the program is, and marks its folder as made by vibed.
const pathFile = "vibed-path"

// neovimFolders returns stdpath('data'), and the plugin's folder in it.
func (m Machine) neovimFolders() (data, plugin string, err error) {
	data, err = m.folder("XDG_DATA_HOME", ".local/share")
	data = filepath.Join(data, cmp.Or(environ.Get(m.Env, "NVIM_APPNAME"), "nvim"))
	return data, filepath.Join(data, "site", "pack", "vibed", "start", "vibed"), err
}

func planNeovim(ctx context.Context, m Machine) (Plan, error) {
	data, dir, err := m.neovimFolders()
	if err != nil {
		return Plan{}, err
	}
	if err := m.checkNeovimVersion(ctx); err != nil {
		return Plan{}, err
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 && !exists(filepath.Join(dir, pathFile)) {
		return Plan{}, fmt.Errorf("%s was not made by `vibed init` and was left alone; move it away and run this again", dir)
	}
	if strings.ContainsAny(m.Program, "\r\n") {
		return Plan{}, fmt.Errorf("the plugin cannot start %q, whose path has a line break; move the program", m.Program)
	}
	// The mark comes first, so that a run that is cut off can be repeated.
	p := Plan{folder: dir}
	p.add(ownFile(filepath.Join(dir, pathFile), m.Program+"\n"))
	if err := p.copyPlugin(dir); err != nil {
		return Plan{}, err
	}
	if exists(filepath.Join(data, "lazy", "lazy.nvim")) {
		p.notes = append(p.notes, fmt.Sprintf("lazy.nvim keeps Neovim from loading packages, so add this to your plugins: { dir = %q, lazy = false }", dir))
	}
	if len(m.find("nvim")) == 0 {
		p.notes = append(p.notes, "There is no nvim on PATH; the plugin needs Neovim 0.11 or later.")
	}
	p.notes = append(p.notes, "Restart Neovim, put the cursor on a bug and run :Vibe fix. The rest is in :help vibed.")
	return p, nil
}

func ownFile(path, text string) change {
	c, _ := read(path) // what cannot be read is written afresh
	c.text, c.own = text, true
	return c
}

// copyPlugin also removes the scripts of other releases, which Neovim would go on loading.
func (p *Plan) copyPlugin(dir string) error {
	err := fs.WalkDir(neovimplugin.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := neovimplugin.Files.ReadFile(name)
		p.add(ownFile(filepath.Join(dir, name), string(data)))
		return err
	})
	for _, pattern := range []string{"plugin/*.lua", "lua/vibed/*.lua"} {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // the pattern is valid
		for _, name := range names {
			if _, err := fs.Stat(neovimplugin.Files, name); err != nil {
				p.add(change{path: filepath.Join(dir, name), remove: true, own: true, why: "it is not part of this release"})
			}
		}
	}
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// checkNeovimVersion objects only to a Neovim that is known to be too old.
func (m Machine) checkNeovimVersion(ctx context.Context) error {
	found := m.find("nvim")
	if len(found) == 0 {
		return nil
	}
	out, _ := output(ctx, environ.Set(m.Env, "NVIM_LOG_FILE", os.DevNull), "", found[0], "--version")
	var major, minor int
	if _, err := fmt.Sscanf(out, "NVIM v%d.%d", &major, &minor); err == nil && major == 0 && minor < 11 {
		return fmt.Errorf("%s is Neovim %d.%d; install 0.11 or later, which the plugin needs", found[0], major, minor)
	}
	return nil
}

func checkNeovim(ctx context.Context, m Machine) (string, error) {
	_, dir, err := m.neovimFolders()
	if err != nil {
		return "", err
	}
	program, err := os.ReadFile(filepath.Join(dir, pathFile))
	if err != nil {
		return "", fmt.Errorf("%w; run `vibed init nvim`, unless a plugin manager installs the plugin", ErrNotSetUp)
	}
	if err := m.checkNeovimVersion(ctx); err != nil {
		return "", err
	}
	starts, err := m.starts("nvim", strings.TrimRight(string(program), "\r\n"))
	if err != nil {
		return "", err
	}
	var p Plan
	if err := p.copyPlugin(dir); err != nil {
		return "", err
	}
	if len(p.changes) > 0 {
		return "", fmt.Errorf("%s is not as in vibed %s; run `vibed init nvim`", p.changes[0].path, version.Number)
	}
	return "the plugin is in " + dir + " and " + starts, nil
}
