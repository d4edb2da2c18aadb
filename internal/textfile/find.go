package textfile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// maxLooked keeps a huge folder from delaying a start.
const maxLooked = 4096

// Find returns the path of the entry that has path's last name in any letter case, as macOS and Windows
// would find it, or else path itself. The usual spelling wins, and costs no listing. Otherwise others are
// the folder's further names, as far as they were looked at.
func Find(path string) (found string, others []string) {
	if _, err := os.Lstat(path); err == nil {
		return path, nil
	}
	dir, err := os.OpenFile(filepath.Dir(path), os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return path, nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(maxLooked) // what cannot be listed is not found
	slices.Sort(names)
	wanted := filepath.Base(path)
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) }); i >= 0 {
		path = filepath.Join(filepath.Dir(path), names[i])
		names = slices.Delete(names, i, i+1)
	}
	return path, names
}
