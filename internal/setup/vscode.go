package setup

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"vibed/internal/textfile"
	"vibed/internal/version"
)

func codePrograms() []string { return []string{"code", "code-insiders", "codium", "code-server"} }

// planCode installs again what is there, since a package can be rebuilt under the same version.
func planCode(_ context.Context, m Machine) (Plan, error) {
	file, err := m.findPackage()
	if err != nil {
		return Plan{}, err
	}
	if err := checkPackage(file); err != nil {
		return Plan{}, fmt.Errorf("%s is not vibed's extension, which `make vsix` builds: %w", file, err)
	}
	if built, needed := packagePlatform(file), runtime.GOOS+"-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1); built != "" && built != needed {
		return Plan{}, fmt.Errorf("%s holds a program for %s, and this machine is %s; take the package whose name has %s-%s",
			file, built, needed, runtime.GOOS, runtime.GOARCH)
	}
	var p Plan
	for _, program := range m.find(codePrograms()...) {
		p.commands = append(p.commands, []string{program, "--install-extension", file, "--force"})
	}
	if len(p.commands) == 0 {
		return p, fmt.Errorf("none of %s is on PATH. In VS Code, run \"Extensions: Install from VSIX...\" and pick %s",
			strings.Join(codePrograms(), ", "), file)
	}
	p.notes = []string{`Reload VS Code's window, put the cursor on a bug and run "vibe: fix this" from the palette.`}
	return p, nil
}

// findPackage takes the newest beside the program. It never looks in the current folder, which may be
// a stranger's project.
func (m Machine) findPackage() (string, error) {
	if m.Package != "" {
		return filepath.Abs(m.Package)
	}
	var newest string
	var written time.Time
	for _, dir := range []string{filepath.Dir(m.Program), filepath.Dir(textfile.Resolve(m.Program))} {
		names, _ := fs.Glob(os.DirFS(dir), "vibed*.vsix") // the pattern is valid
		for _, name := range names {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && (newest == "" || info.ModTime().After(written)) {
				newest, written = filepath.Join(dir, name), info.ModTime()
			}
		}
	}
	if newest == "" {
		return "", fmt.Errorf("there is no vibed*.vsix beside %s. Name the release's package, or the one from `make vsix`: `vibed init vscode --vsix FILE`", m.Program)
	}
	return newest, nil
}

func checkPackage(file string) error {
	if !strings.HasSuffix(file, ".vsix") { // VS Code would look any other name up in its marketplace
		return errors.New("its name does not end in .vsix")
	}
	archive, err := zip.OpenReader(file)
	if err != nil {
		return err
	}
	defer archive.Close()
	data, err := fs.ReadFile(archive, "extension/package.json")
	if err != nil {
		return err
	}
	var manifest struct{ Name string }
	if err := json.Unmarshal(data, &manifest); err != nil {
		return err
	}
	if manifest.Name != "vibed" {
		return fmt.Errorf("it holds %q", manifest.Name)
	}
	return nil
}

// packagePlatform returns VS Code's name for the machines that a package runs on, or "" if it names none.
func packagePlatform(file string) string {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return ""
	}
	defer archive.Close()
	manifest, _ := fs.ReadFile(archive, "extension.vsixmanifest")
	if found := regexp.MustCompile(`TargetPlatform="(\w+-\w+)"`).FindSubmatch(manifest); found != nil {
		return string(found[1])
	}
	return ""
}

func checkCode(ctx context.Context, m Machine) (string, error) {
	var having []string
	var failures []string
	for _, program := range m.find(codePrograms()...) {
		out, err := output(ctx, m.Env, "", program, "--list-extensions", "--show-versions")
		if err != nil {
			failures = append(failures, err.Error())
		}
		extensions := strings.Fields(out)
		i := slices.IndexFunc(extensions, func(e string) bool { return strings.Contains(e, ".vibed@") })
		if i < 0 {
			continue
		}
		if _, release, _ := strings.Cut(extensions[i], "@"); release != version.Number {
			return "", fmt.Errorf("%s has the extension of vibed %s, not %s; run `vibed init vscode`", filepath.Base(program), release, version.Number)
		}
		having = append(having, filepath.Base(program))
	}
	switch {
	case len(having) > 0:
		return "the extension is installed in " + strings.Join(having, " and "), nil
	case len(failures) > 0:
		return "", fmt.Errorf("%w, as far as can be told; %s", ErrNotSetUp, strings.Join(failures, "\n"))
	}
	return "", fmt.Errorf("%w; run `vibed init vscode`", ErrNotSetUp)
}
