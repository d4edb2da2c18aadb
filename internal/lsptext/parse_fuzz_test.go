package lsptext

import (
	"strings"
	"testing"
	"unicode/utf8"

	"go.lsp.dev/protocol"
)

func FuzzPositions(f *testing.F) {
	f.Add("a😀\r\né\rb\n", uint32(0), uint32(2), false, false)
	f.Add("a\r\nb\r", uint32(1<<31), uint32(1<<31), true, true)
	f.Fuzz(func(t *testing.T, text string, line, character uint32, bytes, vim bool) {
		d, text := Dialect{Bytes: bytes, Vim: vim}, strings.ToValidUTF8(text, "?")
		at := d.Offset(text, protocol.Position{Line: line, Character: character})
		if at < 0 || at > len(text) || !utf8.ValidString(text[:at]) {
			t.Fatalf("the offset is %d", at)
		}
		if back := d.locator(text).position(at); d.Offset(text, back) != at {
			t.Errorf("offset %d is at %+v, which is offset %d", at, back, d.Offset(text, back))
		}
	})
}
