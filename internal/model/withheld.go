package model

import (
	"hash/crc32"
	"slices"
	"strings"
	"sync"
)

// A history can hold two things that a server may refuse for good: an image, and sealed reasoning, whose
// seal breaks when the key changes or anything before it does. Either would end the session, so the request
// is sent again without them. Those made later are still sent.
// Anthropic's seals hold only under the system prompt and the tools that they were made with.

// refusedBefore holds a mark for each thing that a server has refused.
var refusedBefore sync.Map

type mark struct {
	lesson
	size int
	sum  uint32
}

// withheld is what is left out of the attempts at one reply.
type withheld struct {
	lesson lesson
	now    map[mark]bool // suspected, and not yet proved by a request that worked without it
	rounds int           // of leaving out images
}

func (w *withheld) mark(content []byte) mark {
	return mark{w.lesson, len(content), crc32.ChecksumIEEE(content)}
}

func (w *withheld) has(content []byte) bool {
	if len(content) == 0 {
		return false
	}
	m := w.mark(content)
	_, before := refusedBefore.Load(m)
	return before || w.now[m]
}

func (w *withheld) add(content []byte) {
	if len(content) > 0 {
		w.now[w.mark(content)] = true
	}
}

// unseal takes the refused seals out of a repaired history.
func (w *withheld) unseal(history []Message) {
	for i := range history {
		m := &history[i]
		if w.has(m.Extra) {
			m.Extra = nil
		}
		for j := range m.Calls {
			if w.has(m.Calls[j].Extra) {
				m.Calls[j].Extra = nil
			}
		}
	}
}

// after adds what a refusal of the history sent points to, and says whether there was any.
func (w *withheld) after(f *failure, sent []Message) bool {
	if !slices.Contains([]kind{refused, troubled, badAddress, badModel}, f.kind) {
		return false
	}
	before, words := len(w.now), strings.ToLower(f.words)
	switch {
	case containsAny(words, "signature", "encrypted content", "encrypted_content", "`thinking`", "redacted_thinking"):
		for _, m := range sent {
			w.add(m.Extra)
			for _, call := range m.Calls {
				w.add(call.Extra)
			}
		}
	case containsAny(words, "image", "multimodal", "multi-modal"), hasWord(words, "vision"):
		// The newest are tried first, since the others have been taken before.
		w.rounds++
		for _, m := range slices.Backward(sent) {
			for _, image := range m.Images {
				w.add(image.Data)
			}
			if len(m.Images) > 0 && w.rounds == 1 {
				break
			}
		}
	}
	return len(w.now) > before
}

func (w *withheld) confirm() {
	for m := range w.now {
		refusedBefore.Store(m, true)
	}
}

// hasWord does not find "vision" in "provisioning".
func hasWord(text, word string) bool {
	return slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return r < 'a' || r > 'z' }), word)
}
