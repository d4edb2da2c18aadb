package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// Commands outlive an owner that was killed, by as long as they take to act on SIGTERM, and may write
// meanwhile. So each helper that ends them itself shares a lock on the register, a file in the state folder,
// and writes to it once they are gone.
const (
	registerName     = "helpers.lock"
	registerVariable = "VIBED_REGISTER_FD"
)

// signIn hands the register to a helper that has all its other files. Without it the helper runs all the same.
func signIn(helper *exec.Cmd, state string) (release func()) {
	if state == "" || os.MkdirAll(state, 0o700) != nil {
		return func() {}
	}
	file, err := os.OpenFile(filepath.Join(state, registerName), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return func() {}
	}
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	helper.Env = append(helper.Env, fmt.Sprintf("%s=%d", registerVariable, 3+len(helper.ExtraFiles)))
	helper.ExtraFiles = append(helper.ExtraFiles, file)
	return func() { file.Close() }
}

// signOut writes, since in Landlock it takes the owner to set a file's time.
func signOut() {
	if fd, err := strconv.Atoi(os.Getenv(registerVariable)); err == nil {
		_, _ = syscall.Pwrite(fd, []byte{'\n'}, 0) // The next owner then goes by the time of the crash.
	}
}

// AwaitEnd waits until the commands of an earlier owner of the state folder have ended, or for as long as
// that may take. It returns when the last of them did, or the zero time if that is not known.
func AwaitEnd(state string) time.Time {
	file, err := os.Open(filepath.Join(state, registerName))
	if err != nil {
		return time.Time{}
	}
	defer file.Close()
	deadline := time.Now().Add(termGrace + killGrace + 2*time.Second)
	for syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == syscall.EWOULDBLOCK {
		if time.Now().After(deadline) {
			return time.Now()
		}
		time.Sleep(5 * time.Millisecond)
	}
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return time.Time{}
	}
	return info.ModTime()
}
