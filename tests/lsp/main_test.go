// Package lsp_test uses vibed from editors: a real Neovim, and a plain LSP client for what Neovim never sends.
package lsp_test

import (
	"testing"

	"vibed/internal/vibetest"
)

func TestMain(m *testing.M) { vibetest.Main(m) }
