package model

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
)

// messages is the wire format of Anthropic's Messages API. Of the SDK it takes only the stream: the root
// package registers the types of every Anthropic API at start, which adds 5.6 MiB to the binary.
func messages(ctx context.Context, a *attempt) (Reply, error) {
	// The SDK skips an event without a name, and takes its type from the data.
	x := &exchange{attempt: a, frame: func(payload []byte) []byte {
		return slices.Concat([]byte("event: message\ndata: "), payload, []byte("\n\n"))
	}}
	response, err := x.send(ctx, a.endpoint.root()+"/v1/messages", anthropicRequest(a))
	if err != nil {
		return Reply{}, err
	}
	stream := ssestream.NewStream[anthropicEvent](ssestream.NewDecoder(response), nil)
	defer stream.Close()
	b := &blocks{assembly: newAssembly(a), stream: x.events, byIndex: map[int]*block{}}
	b.prose.answered = true
	reply, err := assemble(x, b.assembly, func() (event anthropicEvent, err error) {
		if !stream.Next() {
			return event, unreadable(cmp.Or(stream.Err(), io.EOF))
		}
		return stream.Current(), nil
	}, b.add)
	if err == nil {
		reply.Extra = layoutOf(a, b.parts())
	}
	return reply, err
}

// An anthropicEvent is one event of a stream, or the whole message from a proxy that does not stream.
type anthropicEvent struct {
	Type    string
	Index   int
	Message struct{ Usage anthropicUsage }
	Block   anthropicBlock `json:"content_block"`
	Delta   anthropicBlock
	Usage   anthropicUsage
	Error   json.RawMessage
	Content []anthropicBlock
	Stop    loose `json:"stop_reason"`
}

// An anthropicBlock is the start of a block, or what a delta adds.
type anthropicBlock struct {
	thought
	Type, Text, ID, Name string
	Input                loose
	Arguments            string `json:"partial_json"`
	Stop                 loose  `json:"stop_reason"`
}

// anthropicUsage holds running totals, with the three kinds of input apart.
type anthropicUsage struct {
	Fresh   loose `json:"input_tokens"`
	Read    loose `json:"cache_read_input_tokens"`
	Written loose `json:"cache_creation_input_tokens"`
	Output  loose `json:"output_tokens"`
}

// blocks builds a reply from Anthropic's events.
type blocks struct {
	*assembly
	stream  *eventStream
	list    []*block
	byIndex map[int]*block
	fresh   int // input tokens that were neither read from the cache nor written to it
}

type block struct {
	kind, data          string
	place               string // in the list
	length              int
	thinking, signature strings.Builder
}

// A thought is a block of thinking as it is stored and sent back.
type thought struct {
	Thinking  string `json:"thinking,omitempty"`
	Signature string `json:"signature,omitempty"`
	Data      string `json:"data,omitempty"` // of one that is redacted
}

func (b *blocks) add(e anthropicEvent) error {
	if e.Type == "error" || present(e.Error) {
		return complaint(0, e.Error)
	}
	b.count(e.Message.Usage)
	b.count(e.Usage)
	switch e.Type {
	case "content_block_start":
		return b.start(e.Index, e.Block)
	case "content_block_delta":
		if b.byIndex[e.Index] == nil {
			return &failure{kind: broken, words: "a part of it continues a block that never began"}
		}
		return b.grow(b.byIndex[e.Index], e.Delta.Text, e.Delta.Arguments, e.Delta.thought)
	case "message_delta", "message":
		for i, whole := range e.Content {
			if err := b.start(i, whole); err != nil {
				return err
			}
		}
		return b.addChoice(choice{Finish: cmp.Or(e.Delta.Stop, e.Stop)})
	case "message_stop":
		b.stream.done = true
	}
	return nil
}

func (b *blocks) start(index int, opening anthropicBlock) error {
	const overhead = 128
	made := &block{kind: opening.Type, data: opening.Data, place: strconv.Itoa(len(b.list))}
	b.list, b.byIndex[index] = append(b.list, made), made
	if err := b.hold(overhead + len(made.kind) + len(made.data) + len(opening.ID) + len(opening.Name)); err != nil {
		return err
	}
	if made.kind == "tool_use" {
		b.calls.add(fragment{index: made.place, id: opening.ID, function: function{Name: loose(cmp.Or(opening.Name, "unnamed"))}})
	}
	// An empty object only holds the place of the arguments.
	if !present([]byte(opening.Input)) {
		opening.Input = ""
	}
	return b.grow(made, opening.Text, string(opening.Input), opening.thought)
}

func (b *blocks) grow(k *block, text, arguments string, t thought) error {
	d := &delta{Content: content{text: text, thinking: t.Thinking}}
	if k.kind == "tool_use" && arguments != "" {
		d.ToolCalls = fragments{{index: k.place, function: function{Arguments: loose(arguments)}}}
	}
	k.length += len(text)
	k.thinking.WriteString(t.Thinking)
	k.signature.WriteString(t.Signature)
	return cmp.Or(b.hold(len(t.Signature)), b.addChoice(choice{Delta: d}))
}

func (b *blocks) count(u anthropicUsage) {
	total := &b.usage
	b.fresh, total.Output = max(b.fresh, u.Fresh.count()), max(total.Output, u.Output.count())
	total.Cached, total.CacheWrite = max(total.Cached, u.Read.count()), max(total.CacheWrite, u.Written.count())
	total.Input = b.fresh + total.Cached + total.CacheWrite
}

// parts leaves out thinking that was cut off before its signature.
func (b *blocks) parts() []part {
	var parts []part
	for _, k := range b.list {
		switch {
		case k.kind == "tool_use":
			parts = append(parts, part{Call: true})
		case k.signature.Len() > 0, k.kind == "redacted_thinking" && k.data != "":
			sealed, _ := encode(thought{k.thinking.String(), k.signature.String(), k.data})
			parts = append(parts, part{Sealed: sealed})
		case k.length > 0:
			parts = append(parts, part{Length: k.length})
		}
	}
	return parts
}
