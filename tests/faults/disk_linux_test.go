package faults_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

// A disk is a small file system, in the tests' own mount namespace.
type disk struct {
	t   testing.TB
	dir string
}

const (
	diskSize = 8 << 20
	page     = 4096
)

func mount(u user, dir string) disk {
	Must(u.T, os.MkdirAll(dir, 0o700))
	Must(u.T, syscall.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprintf("size=%d,mode=700", diskSize)))
	u.T.Cleanup(func() {
		u.vibed("stop")
		troubles, _ := os.ReadFile(place(u.Env).LogFile())
		Lacks(u.T, string(troubles), "DATA RACE", "[running]:")
		Must(u.T, syscall.Unmount(dir, syscall.MNT_DETACH))
	})
	return disk{u.T, dir}
}

func (d disk) remount(flags uintptr) {
	Must(d.t, syscall.Mount("", d.dir, "", syscall.MS_REMOUNT|flags, ""))
}

func (d disk) ballast() string { return filepath.Join(d.dir, "ballast") }

// fill leaves so many pages free. The model's goroutine may call it.
func (d disk) fill(free int) {
	if err := os.WriteFile(d.ballast(), make([]byte, diskSize), 0o600); !errors.Is(err, syscall.ENOSPC) {
		d.t.Errorf("filling the disk: %v", err)
	} else if info, err := os.Stat(d.ballast()); err != nil || os.Truncate(d.ballast(), info.Size()-int64(free*page)) != nil {
		d.t.Error("the ballast cannot be cut")
	}
}

func (d disk) empty() { Must(d.t, os.RemoveAll(d.ballast())) }

func saysFull(text string) bool {
	return containsAny(text, "no space left on device", "disk is full") && !strings.Contains(text, "damaged")
}

// pages is text that takes some, and that nothing compresses or takes for a model that repeats itself.
func pages(word string, n int) string {
	var text strings.Builder
	for line := 0; text.Len() < n*page; line++ {
		fmt.Fprintln(&text, word, line*7919%100003)
	}
	return text.String()
}

// script answers by how many replies a session has had, so that a turn which was cut off leaves nothing for the next.
func script(replies ...scripted.Reply) scripted.Reply {
	return scripted.From(func(heard scripted.Request) scripted.Reply {
		step := 0
		for _, m := range heard.Messages {
			if m.Role == "assistant" {
				step++
			}
		}
		if !strings.Contains(heard.Text(), "Follow the script.") || step >= len(replies) {
			return scripted.Say("Done.")
		}
		return replies[step]
	})
}

func TestAFullDiskUnderTheStateFolder(t *testing.T) {
	t.Parallel()
	for round := range Rounds(8, 240) {
		when := []string{"without a daemon", "with a daemon", "during the turn", "before an undo"}[round%4]
		t.Run(fmt.Sprint(round, " ", when), func(t *testing.T) {
			t.Parallel()
			free, old := 0, pages("old", 6)
			if round >= 4 {
				free = Random(t).IntN(map[bool]int{true: 8, false: 120}[when == "before an undo"])
			}
			u := user{Start(t, Files{"a.txt": "one\n", "b.txt": old}, Edit("a.txt", "one", "two"), scripted.Say("Done.")), []string{plainBuild(t)}}
			state := mount(u, filepath.Join(u.Home, "state"))
			u.Setenv("XDG_STATE_HOME", state.dir)
			u.want(0, "run", "Before.")
			logged := u.want(0, "events", "--once", "--raw").Stdout

			edit, args := Edit("b.txt", "old 0\n", "new 0\n"), []string{"run", "Follow the script."}
			switch when {
			case "during the turn":
				edit = scripted.After(func(context.Context) { state.fill(free) }, edit)
			case "without a daemon":
				u.want(0, "stop")
				state.fill(free)
			case "before an undo":
				args = []string{"undo", "1"}
				fallthrough
			default:
				state.fill(free)
			}
			for range 5 {
				u.Model.Play(script(edit, Bash("echo more >> b.txt")))
			}
			r := u.vibed(args...)
			t.Logf("with %d pages free: %+v", free, r)
			if whole := u.Read("a.txt") == "one\n" || strings.HasSuffix(u.Read("b.txt"), "more\n"); r.Status > 1 || ((r.Status != 0 || !whole) && !saysFull(r.Stderr)) {
				t.Error("the cause is not named")
			}
			Contains(t, u.Read("b.txt"), old[3:])

			state.empty()
			u.want(0, "run", "With room again.")
			same(t, "the log has kept its events", strings.HasPrefix(u.want(0, "events", "--once", "--raw").Stdout, logged), true)
			if u.Read("b.txt") != old && !strings.Contains(r.Stderr, "cannot be undone") {
				want := old
				if undo := u.want(0, "undo", "2").Stdout; strings.Contains(undo, "not recorded") && saysFull(undo) {
					want += "more\n" // the command's change found no room, and the undo says so
				}
				same(t, "b.txt is as it was", u.Read("b.txt") == want, true)
			}
			u.want(0, "undo", "1")
			u.WantFile("a.txt", "one\n")
		})
	}
}

func TestEveryViewIsToldOfAFullDisk(t *testing.T) {
	t.Parallel()
	for _, door := range stdio {
		t.Run(door, func(t *testing.T) {
			t.Parallel()
			reply, release := Held(scripted.Say(pages("word", 16)))
			u := usual(Start(t, nil, reply))
			state := mount(u, filepath.Join(u.Home, "state"))
			u.Setenv("XDG_STATE_HOME", state.dir)
			p := u.open(door)
			if door == "mcp" {
				p.call("send", Object{"text": "Talk."})
			} else {
				p.send("Talk.")
			}
			u.AwaitRequests(1)
			state.fill(0)
			release()
			p.await("its disk is full")
			state.empty()
			p.send("With room again.")
			awaitServed(u.Attach("test"), "With room again.")
		})
	}
}

func TestAFullDiskUnderTheWorkspace(t *testing.T) {
	t.Parallel()
	for round := range Rounds(4, 80) {
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			t.Parallel()
			free, old, more := round/2*Random(t).IntN(4)%8, pages("old", 2), pages("more", 8)
			u := user{Start(t, nil), []string{plainBuild(t)}}
			work := mount(u, u.Root)
			u.Write("a.txt", old)
			u.Write("linked.txt", old)
			Must(t, os.Link(u.Path("linked.txt"), u.Path("other.txt"))) // so it is written in place
			writes := []scripted.Reply{Edit("a.txt", "old 0\n", more), Edit("linked.txt", "old 0\n", more), Write("dir/new.txt", more), scripted.Say("Done.")}
			if round%2 == 0 {
				work.fill(free)
				u.Model.Play(writes...)
			} else {
				u.Model.Play(scripted.After(func(context.Context) { work.fill(free) }, writes[0]))
				u.Model.Play(writes[1:]...)
			}
			r := u.want(0, "run", "Write.")
			same(t, "calls that name the cause", strings.Count(u.Heard().Text(), "no space left on device"), 3)
			Contains(t, r.Stderr, "no space left on device")
			work.empty()
			same(t, "the files", encode(contents(t, u.Root)) == encode(map[string]string{u.Path("a.txt"): old, u.Path("linked.txt"): old, u.Path("other.txt"): old}), true)

			u.Model.Play(writes...)
			Contains(t, u.want(0, "run", "Again.").Stderr, "Generation 2 changed")
			u.want(0, "undo", "2")
			work.fill(free)
			if r := u.vibed("restore", "2"); r.Status != 1 || !saysFull(r.Stdout+r.Stderr) {
				t.Errorf("a restore without room: %+v", r)
			}
			work.empty()
			u.want(0, "restore", "2")
			for _, name := range []string{"a.txt", "other.txt"} {
				same(t, name+" is restored", u.Read(name) == more+old[len("old 0\n"):], true)
			}
			same(t, "dir/new.txt is restored", u.Read("dir/new.txt") == more, true)
		})
	}
}
