package sandbox

import (
	"os"
	"slices"
	"strings"
	"syscall"
)

// A spare is a bash that has started and waits for the script of the next read-only command. Such
// commands come in runs, and most take less time than the shell's own start. Others get no spare: to
// them it could matter that the script runs under eval, where the shell outlives its last program.
//
// The helper has a spare only while no command and no leftover of one is alive, so none can meddle with it.
type spare struct {
	*child
	script *os.File
	dir    string
	folder os.FileInfo
	env    []string
}

const (
	// spareScript runs nothing unless the script came whole, up to its NUL.
	spareScript = `IFS= read -r -d "" BASH_EXECUTION_STRING <&3 || exit; exec 3<&-; SECONDS=0; eval "$BASH_EXECUTION_STRING"`
	// maxSpareScript fits a pipe, so that writing it cannot block.
	maxSpareScript = 4000
)

// startSpare returns nil unless a shell that starts early does just what one that starts late would.
func startSpare(id uint64, like Command) *spare {
	_, args := findShell(like.Env)
	folder, err := os.Stat(like.Dir)
	if err != nil || args[0] != "bash" || slices.ContainsFunc(like.Env, steersBash) {
		return nil
	}
	theirs, script, err := os.Pipe()
	if err != nil {
		return nil
	}
	defer theirs.Close()
	c, err := startChild(id, Command{Script: spareScript, Dir: like.Dir, Env: like.Env}, pipes{}, theirs)
	if err != nil {
		script.Close()
		return nil
	}
	return &spare{c, script, like.Dir, folder, like.Env}
}

// steersBash holds for a variable that makes bash run something at its start, or changes its builtins.
func steersBash(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return strings.HasPrefix(name, "BASH") || among(name, "SHELLOPTS POSIXLY_CORRECT TMOUT")
}

// take gives the spare a command, and returns it as that command's child. If it does not suit, it is
// dismissed and the result is nil. The caller holds the helper's mu. s may be nil.
func (s *spare) take(id uint64, command Command) *child {
	if s == nil {
		return nil
	}
	if s.suits(id, command) {
		if _, err := s.script.WriteString(command.Script + "\x00"); err == nil {
			s.script.Close()
			return s.child
		}
	}
	s.dismiss()
	return nil
}

func (s *spare) suits(id uint64, command Command) bool {
	// How bash reads other bytes depends on its version and the locale.
	unusual := func(r rune) bool { return (r < ' ' || r > '~') && r != '\n' && r != '\t' }
	if !command.ReadOnly || id != s.id || command.Dir != s.dir || !slices.Equal(command.Env, s.env) ||
		len(command.Script) > maxSpareScript || strings.ContainsFunc(command.Script, unusual) || strings.HasPrefix(command.Script, "-") {
		return false
	}
	folder, err := os.Stat(command.Dir)
	return err == nil && os.SameFile(folder, s.folder) && s.pid != 0
}

// dismiss is called with the helper's mu held, so the pid is still the spare's.
func (s *spare) dismiss() {
	if s.pid != 0 {
		_ = syscall.Kill(s.pid, syscall.SIGKILL) // It may have ended.
	}
	s.script.Close()
	s.output.Close()
}
