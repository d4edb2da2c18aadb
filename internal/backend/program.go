package backend

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"vibed/internal/textfile"
)

// hasImage holds for the sandboxes whose programs are not the host's.
func hasImage(sandbox string) bool { return sandbox == "container" || sandbox == "vm" }

func (a *Agent) expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(a.variable("HOME"), rest)
	}
	return path
}

// find passes over the workspace, since a repository must not supply the program that gets a login.
func (a *Agent) find(root string) (string, error) {
	candidates := []string{a.expand(a.Command)}
	if !strings.Contains(a.Command, "/") {
		candidates = nil
		for _, dir := range filepath.SplitList(a.variable("PATH")) {
			candidates = append(candidates, filepath.Join(dir, a.Command))
		}
	}
	for _, path := range candidates {
		if _, err := exec.LookPath(path); err == nil && filepath.IsAbs(path) && !under(path, root) && !under(textfile.Resolve(path), root) {
			return path, nil
		}
	}
	if a.known.install != "" && a.Command == a.known.Command {
		return "", fmt.Errorf("%s needs the program %s, which is not on PATH; `%s` installs it", a, a.Command, a.known.install)
	}
	return "", fmt.Errorf("%s needs the program %q, which was not found; name one on PATH or by its full path, outside the workspace", a, a.Command)
}

func under(path, folder string) bool { return folder != "" && strings.HasPrefix(path, folder+"/") }

// installation returns what the sandbox must show for the program to run, and the folders of programs
// whose links it must follow.
func (a *Agent) installation() (files, programs []string) {
	file := textfile.Resolve(a.program)
	programs = []string{filepath.Dir(a.program)}
	prefix := filepath.Dir(filepath.Dir(file))
	if above, _, ok := strings.Cut(file, "/node_modules/"); ok {
		file = above + "/node_modules"
	} else if _, err := os.Stat(prefix + "/pyvenv.cfg"); err == nil && prefix != textfile.Resolve(a.variable("HOME")) {
		file, programs = prefix, append(programs, prefix+"/bin")
	}
	files = []string{file}
	for _, path := range a.Files {
		files = append(files, filepath.Clean(a.expand(path)))
	}
	return files, programs
}
