package backend

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"vibed/internal/config"
	"vibed/internal/textfile"
)

func (a *Agent) checkLogin(sandbox string) error {
	present := func(path string) bool {
		info, err := os.Stat(a.expand(path))
		return err == nil && info.Mode().IsRegular()
	}
	switch {
	case sandbox == config.HostSandbox: // it has the user's home, and their keychain
		return nil
	case sandbox == "vm":
		return fmt.Errorf("%s cannot use its own login in the vm sandbox; give it a key", a)
	case len(a.LoginFiles) == 0:
		return fmt.Errorf("[agents.%s] has login = true, so it needs login_files", a.Name)
	case !slices.ContainsFunc(a.LoginFiles, present):
		return fmt.Errorf("%s has no login in %s; log in with the agent itself first", a, strings.Join(a.LoginFiles, " or "))
	}
	return nil
}

// loginTokens are the long words of the login's files.
func (a *Agent) loginTokens() (tokens []string) {
	if !a.Login {
		return nil
	}
	for _, path := range a.LoginFiles {
		file, _ := textfile.Read(a.expand(path)) // copying it will say what is wrong
		tokens = append(tokens, regexp.MustCompile(`[\w.~+/-]{32,}`).FindAllString(file.Text, 50)...)
	}
	return tokens
}

// copyLogin never copies back, since the agent's commands could have written anything. It keeps a copy
// that the agent has renewed. They could also have left links, which lead nowhere outside home.
func (a *Agent) copyLogin(home string) error {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(home)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, path := range a.LoginFiles {
		name := strings.TrimPrefix(path, "~/")
		users, err := os.Stat(a.expand(path))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		if copied, err := root.Lstat(name); err == nil && copied.ModTime().After(users.ModTime()) {
			continue
		}
		data, err := os.ReadFile(a.expand(path))
		if err == nil {
			err = errors.Join(root.RemoveAll(name), root.MkdirAll(filepath.Dir(name), 0o700), root.WriteFile(name, data, 0o600))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
