package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vibed/internal/environ"
	"vibed/internal/printable"
)

// quarters are what commands get from a back end that cannot mount anything. They see the host's own
// paths, so their home and temporary folder are elsewhere, and variables lead tools to both.
type quarters struct {
	// write are folders without links in their paths. read leaves out the system's folders.
	write, read []string
	env         []string
	// repositories and secrets are those of [guards].
	repositories, secrets []string
	gitIsLink             bool
	// remove takes away what ends with the helper.
	remove func()
}

// checkUnmounted says why a spec needs a back end that can mount.
func checkUnmounted(name string, spec Spec) error {
	if spec.Source != "" {
		return fmt.Errorf("%s cannot show another folder at the workspace's path", name)
	}
	for _, path := range append([]string{spec.resolveHome(), spec.State}, spec.Hidden...) {
		if spec.Root == "/" || within(path, spec.Root) {
			return fmt.Errorf("%s cannot hide %s inside the workspace; work in a project's folder", name, printable.Line(cmp.Or(path, "anything")))
		}
	}
	return nil
}

func newQuarters(ctx context.Context, spec Spec) (_ *quarters, err error) {
	// The state folder's path is too long for the sockets that programs make in TMPDIR.
	scratch, remove, err := newScratch(spec.State)
	if err != nil {
		return nil, err
	}
	q := &quarters{remove: remove}
	defer func() {
		if err != nil {
			q.remove()
		}
	}()
	if scratch, err = filepath.EvalSymlinks(scratch); err != nil {
		return nil, err
	}
	// bubblewrap's private home is full of mount points, so this is another.
	home, tmp, settings := filepath.Join(spec.State, "own-home"), filepath.Join(scratch, "t"), filepath.Join(scratch, "settings")
	for _, path := range spec.Readable {
		if withinAny(path, spec.Hidden) {
			_ = os.MkdirAll(path, 0o700) // What is made later could not be granted.
		}
	}
	q.env, err = writeSettings(ctx, spec, settings, settings)
	if err = errors.Join(err, os.MkdirAll(home, 0o700), os.Mkdir(tmp, 0o700)); err != nil {
		return nil, err
	}
	g, found := findGuards(spec), findToolchains(spec)
	g.close()
	q.repositories, q.secrets, q.gitIsLink = g.repositories, g.secrets, g.gitIsLink
	q.write = []string{spec.Root, home, tmp}
	// A rule follows links, and a command could have redirected one that lies in the workspace.
	q.read = slices.DeleteFunc(slices.Concat(found.programs, spec.Readable, g.repositories, []string{settings}), func(path string) bool {
		return within(path, spec.Root)
	})
	q.env = append(q.env, "HOME="+home, "TMPDIR="+tmp, "GOPATH="+home+"/go", "GOMODCACHE="+home+"/go/pkg/mod",
		"GOCACHE="+home+"/.cache/go-build", "CARGO_HOME="+home+"/.cargo")
	q.nameToolchains(spec, found)
	q.lendModules(spec, found)
	return q, nil
}

// nameToolchains tells version managers where they are, which they would work out from HOME.
func (q *quarters) nameToolchains(spec Spec, found toolchains) {
	for _, p := range append(programPlaces(), place{"PYTHONUSERBASE", ".local", ""}) {
		if !among(p.variable, "PYENV_ROOT NVM_DIR VOLTA_HOME RUSTUP_HOME RBENV_ROOT ASDF_DATA_DIR PYTHONUSERBASE") {
			continue
		}
		p.parts = "."
		for _, dir := range p.paths(spec) {
			if slices.ContainsFunc(found.programs, func(path string) bool { return within(path, dir) }) {
				q.env = append(q.env, p.variable+"="+dir)
			}
		}
	}
}

// lendModules makes the host's downloads Go's first module proxy, so that they are only ever read.
func (q *quarters) lendModules(spec Spec, found toolchains) {
	for _, cache := range found.caches {
		downloads := filepath.Join(cache, "cache", "download")
		if spec.resolve(downloads) == "" || strings.ContainsAny(downloads, ",|%#?") {
			continue
		}
		copied := strings.Split(string(readSmall(environ.Get(q.env, "GOENV"))), "\n")
		next := cmp.Or(environ.Get(filterEnv(spec.Env, spec.Pass, nil), "GOPROXY"), environ.Get(copied, "GOPROXY"), "https://proxy.golang.org,direct")
		q.read, q.env = append(q.read, downloads), append(q.env, "GOPROXY=file://"+downloads+","+next)
		return
	}
}
