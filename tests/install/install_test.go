package install_test

import (
	"archive/zip"
	"debug/buildinfo"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"vibed/internal/version"
	. "vibed/internal/vibetest"
)

const target = runtime.GOOS + "/" + runtime.GOARCH

// TestInstall does one after the other, so that the second finds the first's packages compiled.
func TestInstall(t *testing.T) {
	t.Parallel()
	t.Run("from a git URL", fromGit)
	t.Run("from the archive", fromArchive)
}

func fromGit(t *testing.T) {
	u := newUser(t)
	repository, commit := publish(u.Env)
	checkout := clone(u.Env, repository, "my source", "")
	Contains(t, succeed(u.Env, builder(u.Env), checkout, documented(u.Env, "make install")), "Installed "+u.Home+"/.local/bin/vibed")
	away := filepath.Join(u.Home, "away")
	Must(t, os.Rename(checkout, away))

	u.wantVersion(commit)
	u.work()
	u.Write(filepath.Join(away, "docs/install.md"), "changed")
	u.upgrade(func() { succeed(u.Env, builder(u.Env), away, "make install 'PREFIX=~/.local'") })
	Contains(t, u.run("vibed --version"), commit[:12], "modified")
	u.uninstall()
}

func fromArchive(t *testing.T) {
	u := newUser(t)
	repository, commit := publish(u.Env)
	downloads := release(u.Env, repository, "first", "umask 022")
	again := release(u.Env, repository, "second one", "umask 077; export TZ=Asia/Tokyo")
	u.WantFile(filepath.Join(again, "SHA256SUMS"), u.Read(filepath.Join(downloads, "SHA256SUMS")))
	Must(t, os.RemoveAll(repository))

	name := "vibed-" + version.Number + "-" + runtime.GOOS + "-" + runtime.GOARCH
	Contains(t, succeed(u.Env, u.Vars, downloads, "sha256sum -c SHA256SUMS"), name+".tar.gz: OK", name+".vsix: OK")
	install := documented(u.Env, "tar -x")
	succeed(u.Env, u.Vars, again, "echo >>"+name+".tar.gz")
	if r := shell(u.Env, u.Vars, again, install); r.Status == 0 || u.Exists(u.Home+"/.local/bin") {
		t.Fatalf("a changed archive was installed: %+v", r)
	}
	private := filepath.Join(u.Home, ".local/share")
	Must(t, os.MkdirAll(private, 0o700))
	succeed(u.Env, u.Vars, downloads, install)
	if info, err := os.Stat(private); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("%s is no longer private: %v, %v", private, info, err)
	}

	u.wantVersion(commit)
	u.wantPapers(filepath.Join(downloads, name+".vsix"))
	u.complete()
	u.work()
	u.upgrade(func() { succeed(u.Env, u.Vars, downloads, install) })
	u.uninstall()
}

// release runs `make dist` in a new checkout, after a script, and returns the output, which is all that it leaves.
func release(env *Env, repository, name, first string) (downloads string) {
	env.T.Helper()
	Tool(env.T, "vsce")
	checkout := clone(env, repository, name, first)
	Must(env.T, os.Mkdir(filepath.Join(checkout, ".tools"), 0o755))
	Must(env.T, os.Symlink(filepath.Join(Source(), ".tools/vscode"), filepath.Join(checkout, ".tools/vscode")))
	succeed(env, builder(env), checkout, first+"\n"+documented(env, "make dist")+" TARGETS="+target)
	if changes := succeed(env, builder(env), checkout, "git status --porcelain"); changes != "" {
		env.T.Errorf("make dist changed the checkout:\n%s", changes)
	}
	downloads = checkout + " downloads"
	Must(env.T, os.Rename(filepath.Join(checkout, "dist"), downloads))
	Must(env.T, os.RemoveAll(checkout))
	return downloads
}

// wantPapers checks the manual, and that the archive and the extension have one program and its notices.
func (u user) wantPapers(extension string) {
	program, docs := filepath.Join(u.Home, ".local/bin/vibed"), filepath.Join(u.Home, ".local/share/doc/vibed")
	for _, name := range []string{"LICENSE", "README.md", "docs/install.md", "docs/panel.png"} {
		if u.Read(filepath.Join(docs, name)) != u.Read(filepath.Join(Source(), name)) {
			u.T.Errorf("the installed %s differs", name)
		}
	}
	pages, _ := filepath.Glob(filepath.Join(docs, "docs", "*.md"))
	for _, page := range append(pages, filepath.Join(docs, "README.md")) {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)[#)]`).FindAllStringSubmatch(u.Read(page), -1) {
			if !u.Exists(filepath.Join(filepath.Dir(page), link[1])) {
				u.T.Errorf("%s links to %s, which is not installed", page, link[1])
			}
		}
	}
	notices := u.Read(filepath.Join(docs, "NOTICES"))
	Contains(u.T, notices, "standard library: LICENSE", "Apache License", "Permission is hereby granted")
	info, err := buildinfo.ReadFile(program)
	Must(u.T, err)
	for _, module := range info.Deps {
		Contains(u.T, notices, module.Path+"@"+module.Version+": ")
	}

	archive, err := zip.OpenReader(extension)
	Must(u.T, err)
	defer archive.Close()
	packed := func(name string) string {
		data, err := fs.ReadFile(archive, "extension/"+name)
		Must(u.T, err)
		return string(data)
	}
	if packed("vibed") != u.Read(program) {
		u.T.Error("the extension has another program")
	}
	Contains(u.T, packed("NOTICES"), notices, "vscode-languageclient")
	Contains(u.T, packed("package.json"), `"version": "`+version.Number+`"`)
}

func TestASourceWithoutGit(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	repository, commit := publish(env)
	// The workspace is a repository too, whose commit is not the source's.
	succeed(env, builder(env), repository, "git archive --prefix=source/ HEAD | tar -xf - -C "+env.Root)
	env.Write("source/show/main.go", "package main\n\nimport \"vibed/internal/version\"\n\nfunc main() { println(version.Describe()) }\n")
	got := succeed(env, builder(env), env.Path("source"), `go run -ldflags="$(scripts/stamp)" ./show 2>&1`)
	if version.Origin().Tree == "exported" { // these tests are in an export, which has its commit already
		Contains(t, got, version.Origin().String())
	} else {
		Contains(t, got, "commit "+commit[:12]+", "+commitDate+", exported")
	}
}

func TestBadWishes(t *testing.T) {
	t.Parallel()
	env := Start(t, nil)
	for script, want := range map[string]string{
		"make dist TARGETS=windows/amd64":   `"windows/amd64" is none of the targets`,
		"SOURCE_DATE_EPOCH=today make dist": `SOURCE_DATE_EPOCH is "today"`,
		"make install PREFIX=":              "PREFIX is empty",
	} {
		r := shell(env, builder(env), Source(), script)
		if Contains(t, r.Stderr, want); r.Status == 0 {
			t.Errorf("%s did not fail", script)
		}
	}
}
