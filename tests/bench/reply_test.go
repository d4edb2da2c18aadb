//go:build linux

package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"vibed/internal/scripted"
	"vibed/internal/vibetest"
	"vibed/internal/vibetest/browsertest"
	"vibed/internal/vibetest/ptytest"
)

// repeated fills a format with rising numbers until it has made so many bytes.
func repeated(format string, bytes int) string {
	var text strings.Builder
	for i := 0; text.Len() < bytes; i++ {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// markdown returns about so many bytes, in short blocks of every usual kind.
func markdown(bytes int) string {
	return repeated("## Part %[1]d\n\nThe loop in `weigh%[1]d` **drops** its last item, which [the manual](https://example.invalid/) forbids. "+
		"It has done so since the bound was changed, and no test noticed.\n\n- the bound is off by one\n- no test covers case %[1]d\n\n"+
		"```go\nfor i := range items {\n\tsum += weigh(items[i], %[1]d)\n}\n```\n\n| Before | After |\n|---|---|\n| 0 | %[1]d |\n\n", bytes)
}

// pieces cuts a text of ASCII.
func pieces(text string, size int) (all []string) {
	for piece := range slices.Chunk([]byte(text), size) {
		all = append(all, string(piece))
	}
	return all
}

// One long block is the hard case, since more text can change all of it.
var replies = []struct {
	name string
	text func(bytes int) string
}{
	{"short blocks", markdown},
	{"one code block", func(bytes int) string { return "```go\n" + repeated("sum += weigh(item%d, scale)\n", bytes) + "```\n" }},
	{"one list", func(bytes int) string { return repeated("- `item%d` is **not** weighed\n", bytes) }},
}

// BenchmarkReply streams a reply at a steady pace, so its time says nothing: each figure is processor time,
// which for a process includes its start.
func BenchmarkReply(b *testing.B) {
	const usual = 6_000
	b.Run("daemon", func(b *testing.B) {
		tenfold(b, "a reply's bytes: the daemon's CPU", usual, 1, func(b *testing.B, bytes int) cost {
			d := newDesk(b, nil)
			defer d.stop()
			daemon := d.Status().Pid
			d.stream(markdown(bytes))
			return cost{cpu(b, daemon), peakMiB(daemon)}
		})
	})
	for _, reply := range replies {
		b.Run("terminal-"+reply.name, func(b *testing.B) {
			tenfold(b, "a reply of "+reply.name+": the terminal's CPU", usual, 1, func(b *testing.B, bytes int) cost {
				return cost{time: showInTerminal(b, reply.text(bytes))}
			})
		})
		b.Run("panel-"+reply.name, func(b *testing.B) {
			tenfold(b, "a reply of "+reply.name+": the page's CPU", usual, 1, func(b *testing.B, bytes int) cost {
				return cost{time: showInPanel(b, reply.text(bytes))}
			})
		})
	}
}

// stream runs a turn whose reply is text and the last words, at 20 kB a second.
func (d *desk) stream(text string) {
	d.play(streamed(pieces(text+"\n"+lastWords, 100), 5*time.Millisecond, nil, scripted.Say("")))
	d.begin(d.Attach("bench"), "Talk.")()
}

func showInTerminal(b *testing.B, text string) time.Duration {
	d := newDesk(b, nil)
	defer d.stop()
	d.Status()
	cmd := d.Command()
	w := ptytest.Start(b, cmd, 100, 40)
	defer w.Close()
	w.Await("›")
	d.stream(text)
	vibetest.Until(b, "the reply's end", func() bool {
		screen := w.Screen()
		return strings.Contains(screen, lastWords) && strings.Contains(screen, "Message, @file")
	})
	spent := cpu(b, cmd.Process.Pid)
	wantRendered(b, w.Text(), text)
	return spent
}

func showInPanel(b *testing.B, text string) time.Duration {
	d := newDesk(b, nil)
	defer d.stop()
	welcome := d.Status()
	page := browsertest.Open(b, welcome.Link(welcome.Token))
	defer page.Go("about:blank")
	page.Await("#connection.live")
	before := page.CPU()
	d.stream(text)
	awaitPainted(page, ending(lastWords))
	spent := page.CPU() - before
	wantRendered(b, page.Text("#thread"), text)
	return spent
}

func wantRendered(b *testing.B, shown, text string) {
	want(b, `how often "weigh" is shown`, strings.Count(shown, "weigh"), strings.Count(text, "weigh"))
	want(b, "markup being shown", strings.Contains(shown, "**"), false)
}
