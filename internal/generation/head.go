package generation

import (
	"os"
	"path/filepath"
	"strings"

	"vibed/internal/ignore"
)

// head returns what tells one HEAD of the repository around root from another, or "" outside git. That
// is the commit, except with reftables, where it is the list of tables, which any change of a ref alters.
func head(root string) string {
	gitDir, common := ignore.GitFolders(root)
	if gitDir == "" {
		return ""
	}
	if tables := readGit(common, "reftable/tables.list"); tables != "" {
		return "reftable " + tables + readGit(gitDir, "reftable/tables.list")
	}
	value := readGit(gitDir, "HEAD")
	for range 5 { // as deep as git follows
		ref, symbolic := strings.CutPrefix(value, "ref: ")
		if !symbolic || !filepath.IsLocal(ref) {
			break
		}
		if value = readGit(common, ref); value == "" {
			return packedRef(readGit(common, "packed-refs"), ref)
		}
	}
	return value
}

func packedRef(packed, ref string) string {
	for line := range strings.Lines(packed) {
		if id, name, _ := strings.Cut(strings.TrimSpace(line), " "); name == ref {
			return id
		}
	}
	return "unborn"
}

func readGit(dir, name string) string {
	path := filepath.Join(dir, name)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(path)
	return strings.TrimSpace(string(data))
}
