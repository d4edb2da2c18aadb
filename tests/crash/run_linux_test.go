package crash_test

import (
	"bufio"
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"vibed/internal/api"
	"vibed/internal/client"
	"vibed/internal/config"
	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

// A run is one telling of a story, up to the kill. Without a moment it is the rehearsal.
type run struct {
	t         *testing.T
	ctx       context.Context
	env       *Env
	story     story
	moment    moment
	rehearsal *rehearsal
	start     tree
	daemon    *daemon
	view      *client.Client
	reading   sync.WaitGroup

	mu       sync.Mutex
	scene    string
	effects  int // of the moment's kind, since its scene began
	killedIn string
	script   []scripted.Reply
	socket   []client.Event // what each view saw
	stream   []client.Event
	receipts map[string]api.Receipt // by the message's text
	own      Files                  // what the user wrote under mine/
}

func newRun(t *testing.T, s story, sandbox string) *run {
	env := Start(t, nil)
	furnish(env, s)
	bin := filepath.Join(env.Home, "..", "bin")
	Must(t, os.Mkdir(bin, 0o755))
	if sandbox == "bwrap" {
		Must(t, os.Symlink(Tool(t, "bwrap"), filepath.Join(bin, "bwrap")))
	}
	env.Setenv("PATH", bin+":/usr/bin:/bin")
	env.Setenv("VIBED_SANDBOX", sandbox)
	r := &run{t: t, env: env, story: s, start: look(env), receipts: map[string]api.Receipt{}, own: Files{"mine/before.txt": "mine\n"}}
	env.Model.Play(slices.Repeat([]scripted.Reply{scripted.From(r.next)}, 50)...)
	return r
}

// play tells the story until the moment, or to its end, and leaves the daemon killed.
func (r *run) play() {
	r.ctx, r.daemon = r.env.Context(), newDaemon(r.env)
	r.enter("start")
	r.daemon.start()
	var err error
	r.view, err = client.Attach(r.ctx, client.Options{Root: r.env.Root, Folders: r.env.Folders(), Name: "test", Lends: true, Launch: config.Launch{Env: r.env.Vars}})
	if r.must(err); err == nil {
		defer r.view.Close()
		r.reading.Go(r.readSocket)
		r.reading.Go(r.readStream)
		r.story.tell(r)
	}
	r.enter("idle")
	r.kill()
	r.daemon.end()
	r.reading.Wait()
}

func (r *run) kill() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.killedIn == "" {
		r.killedIn, r.script = r.scene, nil
	}
	r.daemon.kill()
}

// enter begins a scene. The daemon is slow while it is traced, so that starts with the moment's scene.
func (r *run) enter(scene string) {
	rehearsing := r.moment.scene == ""
	if rehearsing || scene == r.moment.scene {
		r.daemon.trace(r.before)
	}
	var now tree
	if rehearsing {
		now = look(r.env)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if rehearsing {
		r.rehearsal.after[r.scene], r.rehearsal.effects[scene] = now, map[string]int{}
	}
	r.scene = scene
}

func (r *run) before(effect, path string) {
	counts := effect == r.moment.effect && strings.HasSuffix(path, r.moment.path)
	r.mu.Lock()
	if r.moment.scene == "" {
		r.rehearsal.effects[r.scene][effect]++
	} else if counts {
		r.effects++
	}
	due := counts && r.effects == r.moment.nth
	r.mu.Unlock()
	if due {
		r.t.Logf("at: %s %s", effect, path)
	}
	if due && r.moment.jitter > 0 {
		time.AfterFunc(r.moment.jitter, r.kill)
	} else if due {
		r.kill()
	}
}

// must accepts an error only of a daemon that was killed.
func (r *run) must(err error) {
	if r.t.Helper(); err != nil && !r.daemon.doomed.Load() {
		r.t.Errorf("before the kill: %v", err)
		r.kill()
	}
}

// reply adds to the model's script. With a name, the reply begins a scene.
func (r *run) reply(scene string, then scripted.Reply) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.script = append(r.script, scripted.After(func(context.Context) {
		if scene != "" {
			r.enter(scene)
		}
	}, then))
}

const goOn = "Go on."

func (r *run) next(heard scripted.Request) scripted.Reply {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := heard.Messages[len(heard.Messages)-1]; last.Role == "user" && strings.HasSuffix(last.Content, goOn) {
		return Bash("echo on >next.txt")
	} else if len(r.script) == 0 || r.killedIn != "" {
		return done
	}
	reply := r.script[0]
	r.script = r.script[1:]
	return reply
}

func (r *run) send(m api.Message) {
	receipt, err := r.view.Send(r.ctx, m)
	if r.must(err); err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.receipts[m.Text] = receipt
	}
}

func (r *run) reversal(kind string) func(context.Context, api.Reversal) (api.Generation, error) {
	if kind == "undo" {
		return r.view.Undo
	}
	return r.view.Restore
}

// userWrites does nothing once the daemon is killed, since a command may then be on its way out.
func (r *run) userWrites(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.killedIn == "" {
		r.own[name] = "mine\n"
		r.env.Write(name, "mine\n")
	}
}

// await returns the nth event of a type, unless the daemon is killed first.
func (r *run) await(kind event.Type, nth int) (found event.Event, ok bool) {
	Until(r.t, string(kind), func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		if all := ofType(r.socket, kind); len(all) >= nth {
			found, ok = all[nth-1].Event, true
		}
		return ok || r.killedIn != ""
	})
	return found, ok
}

func ofType(events []client.Event, kinds ...event.Type) []client.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e client.Event) bool { return !slices.Contains(kinds, e.Type) })
}

func (r *run) readSocket() {
	for cursor := int64(0); ; {
		events, err := r.view.Events(r.ctx, cursor)
		if r.must(err); err != nil {
			return
		}
		cursor = events[len(events)-1].Seq
		r.mu.Lock()
		r.socket = append(r.socket, events...)
		r.mu.Unlock()
	}
}

func (r *run) readStream() {
	request, _ := http.NewRequestWithContext(r.ctx, http.MethodGet, r.view.Welcome.URL+"/api/events", nil)
	request.Header.Set("Authorization", "Bearer "+r.view.Welcome.Token)
	response, err := new(http.Transport).RoundTrip(request)
	if r.must(err); err != nil {
		return
	}
	defer response.Body.Close()
	for lines := bufio.NewReader(response.Body); ; {
		line, err := lines.ReadString('\n')
		if r.must(err); err != nil {
			return
		}
		if data, is := strings.CutPrefix(strings.TrimSpace(line), "data: "); is {
			e := client.Event{JSON: []byte(data)}
			r.must(json.Unmarshal(e.JSON, &e.Event))
			r.stream = append(r.stream, e)
		}
	}
}

// wantAllWell makes sure that a rehearsal has done what its story says.
func (r *run) wantAllWell() {
	for _, e := range r.socket {
		if e.Error || len(e.Conflicts) > 0 || e.Unlanded || (e.Type == event.TurnEnded && e.State != event.Completed) {
			r.t.Errorf("without a kill: %.600s", e.JSON)
		}
	}
	for _, scene := range r.story.scenes {
		if len(r.rehearsal.effects[scene]) == 0 {
			r.t.Errorf("nothing happened in the scene %s", scene)
		}
	}
	if len(r.stream) == 0 || len(r.script) > 0 {
		r.t.Errorf("the stream had %d events, and %d replies were not asked for", len(r.stream), len(r.script))
	}
}
