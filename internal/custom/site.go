// Package custom reads the files with which a user or a project instructs the agent: rules, skills and
// commands. It lists only the folders where those belong, runs nothing, and knows no session or view.
// docs/customising.md is its reference.
package custom

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"vibed/internal/config"
	"vibed/internal/printable"
	"vibed/internal/survey"
	"vibed/internal/textfile"
	"vibed/policy"
)

// A Site is where the files are looked for.
type Site struct {
	// Policy names the workspace and the home folder. It judges the workspace's files, since a link
	// there may point anywhere.
	Policy policy.Policy
	// Config is the folder of the user's config.toml. If it is empty, none of the user's files count.
	Config string
}

// At returns the site of the workspace at root, for a view with these variables.
func At(root string, folders config.Folders, env []string) Site {
	judge := config.Settings{}.Policy(root, folders, env)
	judge.Disk = survey.New(root, env)
	return Site{judge, folders.Config}
}

// A File is one file or folder of a site.
type File struct {
	Path string // absolute
	Name string // for people: from the root, if it is the workspace's
	Own  bool   // the user's
}

const (
	maxFile = 1 << 20
	// maxEntries bounds what a cloned repository can make a turn look at in a folder of skills or commands.
	maxEntries = 500
)

func (f File) child(name string) File {
	return File{filepath.Join(f.Path, name), filepath.Join(f.Name, name), f.Own}
}

// anyCase is [File.child] under the spelling that the folder has.
func (f File) anyCase(name string) File {
	path, _ := textfile.Find(filepath.Join(f.Path, name))
	return f.child(filepath.Base(path))
}

// errTxt is for the ending that Notepad and TextEdit add unasked.
var errTxt = errors.New("its name must end in .md, without .txt")

func (f File) fault(err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	if text := err.Error(); strings.HasPrefix(text, "is ") {
		err = errors.New("it " + text)
	}
	return fmt.Errorf("%s is left out: %s", printable.Line(f.Name), printable.Prose(strings.TrimSuffix(err.Error(), ".")))
}

func (s Site) inWorkspace(name string) File {
	return File{Path: filepath.Join(s.Policy.Root, name), Name: filepath.Clean(name)}
}

// folders returns the places for "skills" or "commands", vibed's own first.
func (s Site) folders(kind string) (workspace, own []File) {
	for _, tool := range []string{".vibed", ".agents", ".claude"} {
		workspace = append(workspace, s.inWorkspace(tool).anyCase(kind))
	}
	if s.Config == "" {
		return workspace, nil
	}
	own = append(own, File{s.Config, s.Config, true}.anyCase(kind))
	if home := s.Policy.Home; filepath.IsAbs(home) {
		for _, tool := range []string{".agents", ".claude"} {
			own = append(own, File{home, home, true}.child(tool).anyCase(kind))
		}
	}
	return workspace, own
}

func (s Site) permit(f File) error {
	if f.Own {
		return nil
	}
	judge := s.Policy
	judge.Mode = policy.Ask // for a reason that does not speak of the mode
	if ruling := judge.Read(f.Path); ruling.Decision != policy.Allowed {
		return errors.New(ruling.Reason)
	}
	return nil
}

// read returns a file's text, whatever its encoding, with plain line feeds.
func (s Site) read(f File) (string, error) {
	if err := s.permit(f); err != nil {
		return "", err
	}
	if info, err := os.Stat(f.Path); errors.Is(err, fs.ErrNotExist) {
		return "", errors.New("it is gone, or a link to nothing")
	} else if err == nil && info.Size() > maxFile {
		return "", errors.New("it is over the limit of 1 MiB")
	}
	file, err := textfile.Read(f.Path)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(file.Text), err
}

// list returns the sorted names in a folder, and none if there is no such folder.
func (s Site) list(folder File) ([]string, error) {
	dir, err := os.OpenFile(folder.Path, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer dir.Close()
	if err := s.permit(folder); err != nil {
		return nil, err
	}
	names, err := dir.Readdirnames(0)
	slices.Sort(names)
	return names, err
}

// entries is [Site.list] without hidden names, within the limit.
func (s Site) entries(folder File) ([]string, error) {
	names, err := s.list(folder)
	if err != nil {
		return nil, folder.fault(err)
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return name[0] == '.' }); len(names) > maxEntries {
		return names[:maxEntries], fmt.Errorf("only the first %d entries of %s are looked at", maxEntries, printable.Line(folder.Name))
	}
	return names, nil
}

// find returns the first of the wanted files that a folder has, in any letter case. The usual spelling
// of the first costs no listing.
func (s Site) find(folder File, wanted ...string) (_ File, found bool, err error) {
	usual := folder.child(wanted[0])
	if _, err := os.Lstat(usual.Path); err == nil {
		return usual, true, nil
	}
	names, err := s.list(folder)
	if err != nil {
		return File{}, false, folder.fault(err)
	}
	for _, want := range wanted {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, want) }); i >= 0 {
			return folder.child(names[i]), true, nil
		}
	}
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted[0]+".txt") }); i >= 0 {
		return File{}, false, folder.child(names[i]).fault(errTxt)
	}
	return File{}, false, nil
}

// troubles collects what the user should be told.
type troubles []error

func (t *troubles) add(err error) {
	if err != nil {
		*t = append(*t, err)
	}
}
