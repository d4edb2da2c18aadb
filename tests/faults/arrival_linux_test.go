package faults_test

import (
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"vibed/internal/client"
	"vibed/internal/event"
	"vibed/internal/rendezvous"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

// awaitServed returns the turn that read a message, once it has completed.
func awaitServed(view *View, text string) (turn int) {
	for {
		messages := view.All(event.Message)
		if i := slices.IndexFunc(messages, func(said event.Event) bool { return strings.TrimSpace(said.Text) == text }); i >= 0 {
			view.WantEnd(messages[i].Turn, event.Completed)
			return messages[i].Turn
		}
		view.Await(event.Message, len(messages)+1)
	}
}

func TestTwentyViewsOfEveryKindGetOneDaemon(t *testing.T) {
	t.Parallel()
	random := Random(t)
	for round := range Rounds(1, 12) {
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			u := usual(Start(t, nil))
			if random.IntN(2) == 0 { // they find what a crash left
				crash(u)
			}
			var peers []*peer
			for _, n := range random.Perm(20) {
				peers = append(peers, u.open(stdio[n%len(stdio)]))
			}
			var sending sync.WaitGroup
			for i, p := range peers {
				sending.Go(func() { p.send(fmt.Sprint("Task ", i)) })
			}
			sending.Wait()
			view := u.Attach("test")
			for i := range peers {
				awaitServed(view, fmt.Sprint("Task ", i))
			}
			same(t, "daemons", fmt.Sprint(daemons(u.Env)), fmt.Sprint([]int{view.Welcome.Pid}))
			same(t, "messages", len(slices.DeleteFunc(u.events(), func(e event.Event) bool { return e.Role != event.User })), 20)
			u.WantFile(place(u.Env).LogFile(), "")
		})
	}
}

func crash(u user) {
	pid := u.status().Pid
	Must(u.T, syscall.Kill(pid, syscall.SIGKILL))
	awaitEnd(u.Env, pid)
}

func TestWhatADeadDaemonLeftIsPassedOver(t *testing.T) {
	t.Parallel()
	random, u, neighbour := Random(t), usual(Start(t, nil)), usual(Start(t, nil))
	neighbour.Setenv("XDG_STATE_HOME", filepath.Join(neighbour.Home, strings.Repeat("long", 40))) // so its socket is in /tmp
	theirs := neighbour.status().Pid
	addressFile := filepath.Join(u.Folders().Workspace, "daemon.json")
	leftovers := map[string]func(rendezvous.Address){
		"a stale socket": func(rendezvous.Address) {},
		"no socket":      func(a rendezvous.Address) { Must(t, os.Remove(a.Socket)) },
		"no address":     func(rendezvous.Address) { Must(t, os.Remove(addressFile)) },
		"a file for a socket": func(a rendezvous.Address) {
			Must(t, os.Remove(a.Socket))
			u.Write(a.Socket, "text")
		},
		"a socket that hangs up": func(a rendezvous.Address) {
			Must(t, os.Remove(a.Socket))
			listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: a.Socket})
			Must(t, err)
			listener.SetUnlinkOnClose(false)
			t.Cleanup(func() { listener.Close() })
			go func() {
				for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
					conn.Close()
				}
			}()
		},
		"another workspace's address": func(rendezvous.Address) {
			u.Write(addressFile, u.Read(filepath.Join(neighbour.Folders().Workspace, "daemon.json")))
		},
	}
	for name, damage := range damages {
		leftovers["an address, "+name] = func(rendezvous.Address) { u.Write(addressFile, string(damage(random, []byte(u.Read(addressFile))))) }
	}
	for _, name := range slices.Sorted(maps.Keys(leftovers)) {
		t.Log(name)
		crash(u)
		address, err := place(u.Env).Address()
		Must(t, err)
		leftovers[name](address)
		same(t, "with "+name, u.want(0, "run", "--continue", name), Result{Stdout: "Done.\n"})
	}
	Contains(t, u.Heard().Text(), slices.Collect(maps.Keys(leftovers))...)
	same(t, "the other workspace's daemon", neighbour.status().Pid, theirs)
	same(t, "its events", len(neighbour.events()), 1)
}

func TestALiveDaemonPutsItsSocketAndAddressBack(t *testing.T) {
	t.Parallel()
	reply, release := Held(scripted.Say("Late."))
	u := usual(Start(t, nil, reply))
	u.Setenv("XDG_STATE_HOME", filepath.Join(u.Home, strings.Repeat("long", 40)))
	view, addressFile := u.Attach("test"), filepath.Join(u.Folders().Workspace, "daemon.json")
	view.Say("Think.")
	for name, spoil := range map[string]func(rendezvous.Address){
		"a cleaning of /tmp": func(a rendezvous.Address) { Must(t, os.RemoveAll(filepath.Dir(a.Socket))) },
		"a deleted address":  func(rendezvous.Address) { Must(t, os.Remove(addressFile)) },
		"a damaged address":  func(rendezvous.Address) { u.Write(addressFile, `{"socket":`) },
	} {
		address, err := place(u.Env).Address()
		Must(t, err)
		spoil(address)
		same(t, "the daemon after "+name, u.status().Pid, view.Welcome.Pid)
		u.WantNoFile(filepath.Dir(address.Socket))
	}
	release()
	view.WantEnd(1, event.Completed)
}

func TestEveryViewReplacesAnOlderDaemonUnlessItIsBusy(t *testing.T) {
	t.Parallel()
	for _, door := range stdio {
		t.Run(door, func(t *testing.T) {
			t.Parallel()
			reply, release := Held(scripted.Say("Late."))
			u := usual(Start(t, nil, reply))
			older := user{u.Env, []string{olderBuild(t)}}
			run := u.Spawn(older.command("run", "Think."))
			u.AwaitRequests(1)
			pid := older.status().Pid
			refused := u.open(door)
			refused.send("Too early.")
			refused.await(fmt.Sprintf("an older daemon (vibed 0.0.9, pid %d) is busy", pid))
			refused.await("vibed stop")
			refused.vanish()
			release()
			same(t, "the older turn", run.Wait(), Result{Stdout: "Late.\n"})

			u.open(door).send("Now.")
			awaitEnd(u.Env, pid)
			view := u.Attach("test")
			same(t, "the turn", awaitServed(view, "Now."), 2)
			Lacks(t, view.Welcome.Version, "0.0.9")
			same(t, "the daemon of an older view", older.status().Pid, view.Welcome.Pid)
		})
	}
}

// The daemon's idle time is drawn from around the time that the view takes to arrive, which follows what came
// of the last round.
func TestAViewThatArrivesDuringTheIdleExitIsServedOnce(t *testing.T) {
	t.Parallel()
	for _, door := range stdio {
		t.Run(door, func(t *testing.T) {
			t.Parallel()
			random, u, rounds := Random(t), usual(Start(t, nil)), Rounds(3, 100)
			began := time.Now()
			u.want(0, "stop") // which takes as long as a view does to get to the socket
			arrival, late := time.Since(began), 0
			for round := range rounds {
				idle := arrival/2 + time.Duration(random.Int64N(int64(arrival)))
				serve := u.serve("--no-web", "--idle", idle.String())
				first, err := client.Attach(u.Context(), client.Options{Root: u.Root, Folders: u.Folders()})
				if err == nil { // else this machine is so busy that it has ended already
					first.Close()
				}
				p := u.open(door)
				p.send(fmt.Sprint("Task ", round))
				u.AwaitRequests(round + 1)
				if len(daemons(u.Env)) > 0 {
					arrival, late = arrival*3/2, late+1
				} else {
					arrival = arrival * 2 / 3
				}
				view := u.Attach("test")
				same(t, "the turn", awaitServed(view, fmt.Sprint("Task ", round)), round+1)
				p.vanish()
				view.Close()
				u.want(0, "stop")
				same(t, "the status of the idle daemon", serve.Wait().Status, 0)
			}
			same(t, "requests", len(u.Model.Requests()), rounds)
			t.Logf("%d of %d came too late for the idle daemon", late, rounds)
		})
	}
}
