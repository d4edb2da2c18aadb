// Package local runs a model on this machine: it gets the weights from Hugging Face or a file, starts
// llama.cpp's server on them, and stops it. It knows nothing of what is said to that server.
package local

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"vibed/internal/environ"
)

// Prefix starts the name of a local model.
const Prefix = "local/"

// Default is what local/default stands for. docs/models.md gives the reasons.
const Default = "unsloth/Qwen3.5-4B-GGUF:Q4_K_M"

// A source is where a model's weights are: a file, or a repository with an optional quantisation.
type source struct{ file, repo, quant string }

// Neither part of a repository's name starts with a dot, so it is a safe path in the cache.
var repoName = regexp.MustCompile(`^(\w[\w.-]*/\w[\w.-]*)(?::([\w.-]+))?$`)

// parse reads what follows local/ in a model's name. A relative path starts at dir.
func parse(name, dir string, env []string) (source, error) {
	if name == "default" {
		name = Default
	}
	if repo := repoName.FindStringSubmatch(name); repo != nil && !isGGUF(repo[1]) {
		return source{repo: repo[1], quant: repo[2]}, nil
	}
	switch rest, inHome := strings.CutPrefix(name, "~/"); {
	case inHome:
		return source{file: filepath.Join(environ.Get(env, "HOME"), rest)}, nil
	case filepath.IsAbs(name):
		return source{file: name}, nil
	case isGGUF(name):
		return source{file: filepath.Join(dir, name)}, nil
	}
	return source{}, fmt.Errorf("local/%s names neither a repository, as in local/%s, nor a .gguf file", name, Default)
}

func isGGUF(name string) bool { return strings.EqualFold(filepath.Ext(name), ".gguf") }
