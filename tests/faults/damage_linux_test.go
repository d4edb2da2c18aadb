package faults_test

import (
	"database/sql"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func scramble(random *rand.Rand, data []byte) []byte {
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	return data
}

func somePage(random *rand.Rand, data []byte) []byte {
	start := random.IntN(len(data)) / page * page
	return data[start:min(start+page, len(data))]
}

// damages are what disks, power cuts and other programs do to a file that is not empty.
var damages = map[string]func(*rand.Rand, []byte) []byte{
	"emptied":   func(*rand.Rand, []byte) []byte { return nil },
	"truncated": func(random *rand.Rand, data []byte) []byte { return data[:random.IntN(len(data))] },
	"garbage":   scramble,
	"with a page of garbage": func(random *rand.Rand, data []byte) []byte {
		scramble(random, somePage(random, data))
		return data
	},
	"with a page of zeros": func(random *rand.Rand, data []byte) []byte {
		clear(somePage(random, data))
		return data
	},
	"with a page flipped": func(random *rand.Rand, data []byte) []byte {
		flipped := somePage(random, data)
		for i := range flipped {
			flipped[i] ^= 0xff
		}
		return data
	},
}

// withHistory returns a user whose turn 1 edited a.txt, and whose turn 2 changed b.txt by a command.
func withHistory(t *testing.T) user {
	u := user{Start(t, Files{"a.txt": "old a\n", "b.txt": "old b\n", "vibed.toml": "check = \"true\"\n"},
		Edit("a.txt", "old", "new"), scripted.Say(pages("word", 3)), Bash("echo new b > b.txt"), scripted.Say("Done.")), []string{plainBuild(t)}}
	u.want(0, "trust", "--yes")
	u.want(0, "run", "Edit.")
	u.want(0, "run", "--continue", "Run.")
	return u
}

// parts are the kinds of file in the state folder, and whether such a file holds what cannot be made again.
var parts = map[string]bool{
	"events.db": true, "events.db-wal": false, "events.db-shm": false, "grants.json": true,
	"generations.git/format": true, "generations.git/records/*": true, "generations.git/objects/??/*": true,
	"generations.git/objects/pack/*.pack": true, "generations.git/objects/pack/*.idx": true, "generations.git/snapshot": false,
}

func TestADamagedStoreEndsInRecoveryOrOneMessage(t *testing.T) {
	t.Parallel()
	for part, precious := range parts {
		rounds := Rounds(1, 24)
		if part == "events.db" {
			rounds = Rounds(6, 150)
		}
		for round := range rounds {
			t.Run(fmt.Sprint(strings.ReplaceAll(part, "/", " "), " ", round), func(t *testing.T) {
				t.Parallel()
				random, u := Random(t), withHistory(t)
				if strings.Contains(part, "pack") {
					u.want(0, "gc")
				}
				if strings.HasPrefix(part, "events.db-") || random.IntN(3) == 0 {
					crash(u)
				} else {
					u.want(0, "stop")
				}
				paths, _ := filepath.Glob(filepath.Join(u.Folders().Workspace, part))
				if len(paths) == 0 {
					t.Fatal("there is no such file")
				}
				path, how := paths[random.IntN(len(paths))], slices.Sorted(maps.Keys(damages))[random.IntN(len(damages))]
				t.Log(path, how)
				whole := u.Read(path)
				damaged := string(damages[how](random, []byte(whole)))
				u.Write(path, damaged)

				opens := u.vibed("status", "--json").Status == 0
				refused := use(u)
				u.want(0, "stop")
				// A log that opens is written to, and an object that is stored again is mended.
				if now := u.Read; precious && damaged != "" && (part != "events.db" || !opens) && now(path) != damaged && now(path) != whole {
					t.Error("the damaged file was changed")
				}
				if refused {
					moveAside(u, path)
				}
				u.Model.Play(Write("last.txt", "old a\n"), scripted.Say("Done."), Edit("last.txt", "old", "new"))
				u.want(0, "run", "Write.")
				u.want(0, "run", "Edit.")
				u.want(0, "undo")
				u.WantFile("last.txt", "old a\n")
			})
		}
	}
}

// use has every command do its job, or say what is damaged and what to do. It reports whether one did the latter.
func use(u user) (refused bool) {
	works := func(args ...string) bool {
		r := u.vibed(args...)
		if r.Status != 0 {
			u.T.Logf("%v: %+v", args, r)
			refused = true
			same(u.T, "messages of damage", strings.Count(r.Stderr, "\n") <= 2 && containsAny(r.Stderr, "damaged", "is missing"), true)
			same(u.T, "it says what to do", containsAny(r.Stderr, "aside", "backup"), true)
			Contains(u.T, r.Stderr, u.Folders().Workspace)
		}
		return r.Status == 0
	}
	works("log")
	works("events", "--once")
	works("sessions")
	works("run", "--continue", "Go on.")
	for number, name := range []string{"a", "b"} {
		if works("undo", fmt.Sprint(number+1)) {
			u.WantFile(name+".txt", "old "+name+"\n")
		} else {
			u.WantFile(name+".txt", "new "+name+"\n")
		}
	}
	return refused
}

func moveAside(u user, path string) {
	if before, found := strings.CutSuffix(path, "/format"); found {
		path = before
	} else if strings.Contains(path, "generations.git") {
		return // new generations must work beside the damage
	}
	for _, name := range []string{strings.TrimSuffix(path, "-wal"), strings.TrimSuffix(path, "-wal") + "-wal"} {
		if u.Exists(name) {
			Must(u.T, os.Rename(name, name+".aside"))
		}
	}
}

func TestALostWALCostsOnlyTheThreadAndSaysSo(t *testing.T) {
	t.Parallel()
	u := withHistory(t)
	crash(u)
	Must(t, os.Remove(place(u.Env).EventLog()+"-wal"))
	Contains(t, u.want(0, "run", "--continue", "Go on.").Stderr, "the event log has lost its end, up to turn 2", "can be undone")
	same(t, "a command was refused", use(u), false)
	Contains(t, u.want(0, "log", "--json").Stdout, `"number":1`, `"number":3`)
}

func TestAWALWithoutItsLogIsKept(t *testing.T) {
	t.Parallel()
	u := withHistory(t)
	crash(u)
	log := place(u.Env).EventLog()
	wal := u.Read(log + "-wal")
	Must(t, os.Rename(log, log+".aside"))
	wantRefusal(t, u.vibed("run", "Hello."), log, "put it back")
	same(t, "the -wal file is unchanged", u.Read(log+"-wal") == wal, true)
	Must(t, os.Rename(log+".aside", log))
	Contains(t, u.want(0, "events", "--once", "--raw").Stdout, "Edit.", "Run.")
}

func change(u user, statement string) {
	db, err := sql.Open("sqlite", place(u.Env).EventLog())
	Must(u.T, err)
	defer db.Close()
	_, err = db.Exec(statement)
	Must(u.T, err)
}

// SQLite has no checksums, so a flipped bit within a row reaches vibed.
func TestADamagedEventIsNamedAndNotPassedOn(t *testing.T) {
	t.Parallel()
	for want, statement := range map[string]string{
		"event 5 is not JSON": `UPDATE events SET json = substr(json, 2) WHERE seq = 5`,
		"event 5 is missing":  `DELETE FROM events WHERE seq = 5`,
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			u := withHistory(t)
			u.want(0, "stop")
			change(u, statement)
			wantRefusal(t, u.vibed("events", "--once"), place(u.Env).EventLog(), want, "move it aside")
		})
	}
}

func TestANewerStoreIsNamedAndLeftAsItIs(t *testing.T) {
	t.Parallel()
	for part, renew := range map[string]func(user, string){
		"events.db":       func(u user, _ string) { change(u, "PRAGMA user_version = 2") },
		"grants.json":     func(u user, path string) { u.Write(path, `{"format":2,"trusted":{"by":"another shape"}}`) },
		"generations.git": func(u user, path string) { u.Write(path+"/format", "2\n") },
	} {
		t.Run(part, func(t *testing.T) {
			t.Parallel()
			u := withHistory(t)
			u.want(0, "stop")
			path := filepath.Join(u.Folders().Workspace, part)
			renew(u, path)
			before := contents(t, path)
			u.Model.Play(Edit("a.txt", "new", "newer"), Bash("echo newer > b.txt"))
			run := u.vibed("run", "Edit.")
			Contains(t, run.Stderr, path, "newer")
			u.vibed("trust", "--yes")
			u.vibed("gc")
			if part != "grants.json" {
				wantRefusal(t, u.vibed("undo"), path, "newer")
			}
			u.want(0, "stop")
			same(t, "it is unchanged", maps.Equal(contents(t, path), before), true)
			u.WantFile("a.txt", "new a\n")
			if u.Read("b.txt") != "new b\n" { // a command runs without the store
				Contains(t, run.Stderr, "Generation 3 cannot be undone wholly")
			}
		})
	}
}
