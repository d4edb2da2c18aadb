package session

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"vibed/internal/printable"
	"vibed/internal/sandbox/guard"
)

// A keyCache keeps what api_key_command last printed, so that a vault does not ask at every turn.
type keyCache struct {
	mu      sync.Mutex
	command string
	env     []string
	key     string
	expires time.Time
}

// keyLife is short enough for the tokens that cloud tools print, which last an hour.
const keyLife = 10 * time.Minute

func (c *keyCache) get(ctx context.Context, command string, env []string) (string, error) {
	c.mu.Lock()
	key, fresh := c.key, c.command == command && slices.Equal(c.env, env) && time.Now().Before(c.expires)
	c.mu.Unlock()
	if fresh {
		return key, nil
	}
	key, err := runKeyCommand(ctx, command, env)
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.command, c.env, c.key, c.expires = command, env, key, time.Now().Add(keyLife)
	}
	return key, err
}

// forget is for after a failed turn, whose key may be the cause.
func (c *keyCache) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.key, c.expires = "", time.Time{}
}

// runKeyCommand does not run in the workspace, whose files might steer it. It leaves time to unlock a vault.
func runKeyCommand(ctx context.Context, command string, env []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Env, cmd.Dir, cmd.WaitDelay = append([]string{}, env...), "/", time.Second
	cmd.SysProcAttr = guard.Tether(new(syscall.SysProcAttr))
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("api_key_command ended with %v: %s", err, printable.Prose(printable.Cut(string(failed.Stderr), 300)))
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", fmt.Errorf("run api_key_command: %w", err)
	}
	key, _, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	if key == "" {
		return "", errors.New("api_key_command printed nothing")
	}
	return strings.TrimSpace(key), nil
}
