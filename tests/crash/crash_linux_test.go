// Package crash_test kills the daemon at seeded moments of its life, and looks at what is left.
// docs/crashes.md says what must hold.
package crash_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "vibed/internal/vibetest"
)

func TestMain(m *testing.M) { Main(m) }

var (
	kills = flag.Int("kills", Rounds(12, 200), "how many moments to try")
	only  = flag.String("scene", "", "kill only in this scene")
)

var sandboxes = []string{"host", "bwrap", "landlock"}

// A moment is when to kill: at the nth effect of a kind since a scene began.
type moment struct {
	scene, effect string
	path          string // if set, only effects on a path with this end count
	nth           int
	// jitter lets the call go ahead, so that the kill falls inside it or in what a command does meanwhile.
	jitter time.Duration
	// again is the effect before which the next daemon is killed as it recovers, or 0.
	again int
	// late has the user work on before the next daemon starts. Otherwise a view starts it at once.
	late bool
	// finish has the user ask again for an undo, a restore or a landing that was cut off.
	finish bool
}

func TestKillAtAnyMoment(t *testing.T) {
	t.Parallel()
	random := Random(t)
	plays := cast(random)
	var spread tally
	t.Cleanup(func() { t.Logf("the kills fell:\n%s", &spread) })
	for i := range *kills {
		p := plays[i%len(plays)]
		t.Run(fmt.Sprintf("%03d-%s-%s-%s", i, p.story.name, p.sandbox, p.scene), func(t *testing.T) {
			t.Parallel()
			r := newRun(t, p.story, p.sandbox)
			r.rehearsal = p.rehearse(t)
			r.moment = r.rehearsal.pick(p.scene, Random(t))
			t.Logf("%+v", r.moment)
			r.play()
			spread.add(r.killedIn)
			if r.recover() {
				spread.add("recovery")
			}
			r.verify()
		})
	}
	for name, m := range narrow {
		if i := slices.IndexFunc(plays, func(p play) bool { return p.scene == m.scene }); i >= 0 {
			t.Run(name, func(t *testing.T) { plays[i].killAt(t, m) })
		}
	}
}

// A play is a story in a sandbox, and the scene of it in which to kill.
type play struct {
	story          story
	sandbox, scene string
	rehearse       func(*testing.T) *rehearsal
}

func (p play) killAt(t *testing.T, m moment) {
	t.Parallel()
	r := newRun(t, p.story, p.sandbox)
	r.rehearsal, r.moment = p.rehearse(t), m
	if r.play(); r.killedIn != m.scene {
		t.Errorf("the moment did not come, and the kill fell in the scene %s", r.killedIn)
	}
	r.recover()
	r.verify()
}

// cast returns every scene in every sandbox, shuffled. Since each pair of a story and a sandbox needs a
// rehearsal, the quick round gives each story one sandbox.
func cast(random *rand.Rand) (plays []play) {
	first := random.IntN(len(sandboxes))
	for i, s := range stories {
		for j := range Rounds(1, len(sandboxes)) {
			sandbox := sandboxes[(first+i+j)%len(sandboxes)]
			rehearse := rehearseOnce(s, sandbox)
			for _, scene := range s.scenes {
				if *only == "" || *only == scene {
					plays = append(plays, play{s, sandbox, scene, rehearse})
				}
			}
		}
	}
	random.Shuffle(len(plays), func(i, j int) { plays[i], plays[j] = plays[j], plays[i] })
	return plays
}

// A rehearsal is what a story does if nobody kills the daemon.
type rehearsal struct {
	effects map[string]map[string]int // how many of each kind, by scene
	after   map[string]tree           // the workspace after each scene
}

func rehearseOnce(s story, sandbox string) func(*testing.T) *rehearsal {
	var once sync.Once
	var done *rehearsal
	return func(t *testing.T) *rehearsal {
		once.Do(func() {
			r := newRun(t, s, sandbox)
			r.rehearsal = &rehearsal{map[string]map[string]int{}, map[string]tree{}}
			r.play()
			r.wantAllWell()
			if !t.Failed() {
				done = r.rehearsal
			}
		})
		if done == nil {
			t.Fatal("the story fails even without a kill")
		}
		return done
	}
}

// pick gives each kind of effect the same chance, or the log's many writes would get nearly all kills.
func (r *rehearsal) pick(scene string, random *rand.Rand) moment {
	kinds := slices.Sorted(maps.Keys(r.effects[scene]))
	m := moment{scene: scene, effect: kinds[int(random.Float64()*float64(len(kinds)))]}
	m.nth = 1 + int(random.Float64()*float64(r.effects[scene][m.effect]))
	if random.IntN(3) == 0 {
		m.jitter = 1 + time.Duration(random.Int64N(int64(20*time.Microsecond)<<random.IntN(12)))
	}
	if random.IntN(4) == 0 {
		m.again = 1 + random.IntN(60)
	}
	m.late, m.finish = random.IntN(2) == 0, random.IntN(2) == 0
	return m
}

// A tally counts kills by the scene that they fell in.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(scene string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[scene]++
}

func (t *tally) String() string {
	var text strings.Builder
	for _, scene := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Fprintf(&text, "%4d %s\n", t.counts[scene], scene)
	}
	return text.String()
}
