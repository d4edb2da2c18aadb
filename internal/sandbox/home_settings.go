package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"vibed/internal/environ"
	"vibed/policy"
)

// writeSettings copies the harmless part of the user's settings for git and Go into dir, which commands
// see at inside, and returns the variables that point there. The originals may hold tokens.
func writeSettings(ctx context.Context, spec Spec, dir, inside string) (env []string, err error) {
	config := filepath.Join(spec.home(), ".config")
	if own := environ.Get(spec.Env, "XDG_CONFIG_HOME"); filepath.IsAbs(own) {
		config = own
	}
	git, ignore := gitSettings(ctx, spec, filepath.Join(config, "git", "ignore"))
	git = "[include]\npath = /etc/gitconfig\n[core]\nexcludesFile = " + gitQuote(filepath.Join(inside, "gitignore")) + "\n" + git
	goEnv := filterEnv(strings.Split(spec.readSetting(filepath.Join(config, "go", "env")), "\n"), nil, nil)
	err = os.MkdirAll(dir, 0o700)
	for name, text := range map[string]string{
		"gitconfig": git, "gitignore": spec.readSetting(ignore), "goenv": strings.Join(goEnv, "\n") + "\n",
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o400))
	}
	env = []string{"GIT_CONFIG_SYSTEM=" + filepath.Join(inside, "gitconfig")}
	if len(goEnv) > 0 {
		env = append(env, "GOENV="+filepath.Join(inside, "goenv"))
	}
	return env, err
}

func (s Spec) readSetting(path string) string {
	if policy.Secret(path) {
		return ""
	}
	return string(readSmall(s.resolve(path)))
}

// gitSettings asks git, which knows its includes, for the user's settings in this workspace. It returns
// the safe ones as a file's text, and the path of the user's ignore file.
func gitSettings(ctx context.Context, spec Spec, usualIgnore string) (text, ignore string) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	git := exec.CommandContext(ctx, spec.program("git"), "config", "--global", "--includes", "--list", "-z")
	git.Dir = spec.Root
	git.Env = environ.Without(spec.Env, func(name, _ string) bool {
		return !among(name, "HOME XDG_CONFIG_HOME GIT_CONFIG_GLOBAL")
	})
	listing, _ := git.Output() // Without git or its settings there is nothing to copy.
	var out strings.Builder
	ignore = usualIgnore
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		if section, name, _ := strings.Cut(key, "."); key == "core.excludesfile" {
			if ignore = value; strings.HasPrefix(value, "~/") {
				ignore = spec.home() + value[1:]
			}
		} else if among(key, safeGitSettings) && !among(key, "core.fsmonitor core.hookspath") {
			fmt.Fprintf(&out, "[%s]\n%s = %s\n", section, name, gitQuote(value))
		}
	}
	return out.String(), ignore
}

func gitQuote(value string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value) + `"`
}
