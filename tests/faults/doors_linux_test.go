package faults_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"

	"vibed/internal/api"
	"vibed/internal/config"
	. "vibed/internal/vibetest"
)

// A peer is the other end of one view. It speaks the protocol by hand, so that it can send what no library would.
type peer struct {
	user
	in     io.Writer                   // nil for a view that has no stream
	send   func(text string)           // asks for a turn, and does not wait for it
	call   func(tool string, a Object) // of an MCP client
	vanish func()                      // without a word
	leave  func()                      // as the protocol says

	mu    sync.Mutex
	shown []byte
	last  int // of the requests' ids
}

// doors are the ways to the daemon. Those of stdio start it.
var (
	stdio = []string{"run", "terminal", "lsp", "mcp", "acp"}
	doors = append([]string{"socket", "http", "mcp-http"}, stdio...)
)

func (u user) open(door string) *peer {
	u.T.Helper()
	p := &peer{user: u, vanish: func() {}, leave: func() {}}
	map[string]func(){
		"run": p.asScript, "terminal": p.asTerminal, "lsp": p.asEditor, "mcp": p.asMCP, "acp": p.asACP,
		"socket": p.asSocket, "http": p.asPanel, "mcp-http": p.asMCPOverHTTP,
	}[door]()
	u.T.Cleanup(func() {
		if p.vanish(); u.T.Failed() {
			shown := p.text()
			u.T.Logf("%s last showed:\n%s", door, shown[max(len(shown)-1500, 0):])
		}
	})
	return p
}

// Write takes what the view shows.
func (p *peer) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shown = append(p.shown, data...)
	return len(data), nil
}

func (p *peer) text() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return string(p.shown)
}

func (p *peer) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shown = nil
}

func (p *peer) await(part string) {
	p.T.Helper()
	Until(p.T, part, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return bytes.Contains(p.shown, []byte(part))
	})
}

func (p *peer) start(args ...string) io.WriteCloser {
	cmd := p.command(args...)
	in, err := cmd.StdinPipe()
	Must(p.T, err)
	cmd.Stdout, cmd.Stderr = p, p
	process := p.Spawn(cmd)
	p.in, p.vanish = in, func() {
		_ = cmd.Process.Kill()
		process.Wait()
	}
	p.leave = func() {
		in.Close()
		process.Wait()
	}
	p.T.Cleanup(func() { Lacks(p.T, p.text(), "DATA RACE", "[running]:", "out of memory") })
	return in
}

func encode(value any) string {
	text, _ := json.Marshal(value) // of maps and strings
	return string(text)
}

func (p *peer) request(method string, params any) string {
	p.last++
	return encode(Object{"jsonrpc": "2.0", "id": p.last, "method": method, "params": params})
}

func (p *peer) line(message string) { fmt.Fprintln(p.in, message) }

func (p *peer) frame(message string) {
	fmt.Fprintf(p.in, "Content-Length: %d\r\n\r\n%s", len(message), message)
}

func (p *peer) asScript() {
	p.send = func(text string) {
		in := p.start("run", "--wait", "-")
		fmt.Fprint(in, text)
		in.Close()
	}
}

func (p *peer) asTerminal() {
	p.start()
	p.send = p.line
}

func (p *peer) asEditor() {
	p.start("lsp")
	p.frame(p.request("initialize", Object{"processId": nil, "rootUri": "file://" + p.Root, "capabilities": Object{}}))
	p.frame(`{"jsonrpc":"2.0","method":"initialized","params":{}}`)
	p.send = func(text string) {
		p.frame(p.request("workspace/executeCommand", Object{"command": "vibe.ask", "arguments": []any{text}}))
	}
}

func (p *peer) greetMCP(say func(string)) {
	say(p.request("initialize", Object{"protocolVersion": "2025-06-18", "capabilities": Object{}, "clientInfo": Object{"name": "peer", "version": "1"}}))
	say(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	p.call = func(tool string, arguments Object) {
		say(p.request("tools/call", Object{"name": tool, "arguments": arguments}))
	}
	p.send = func(text string) { p.call("send", Object{"text": text, "wait_seconds": 0}) }
}

func (p *peer) asMCP() {
	p.start("mcp")
	p.greetMCP(p.line)
}

func (p *peer) asACP() {
	p.start("acp")
	p.line(p.request("initialize", Object{"protocolVersion": 1}))
	var session string
	p.send = func(text string) {
		if session == "" {
			p.await(`"protocolVersion"`)
			p.line(p.request("session/new", Object{"cwd": p.Root, "mcpServers": []any{}}))
			p.await(fmt.Sprintf(`"id":%d,`, p.last))
			_, rest, _ := strings.Cut(p.text(), `"sessionId":"`)
			session, _, _ = strings.Cut(rest, `"`)
		}
		p.line(p.request("session/prompt", Object{"sessionId": session, "prompt": []Object{{"type": "text", "text": text}}}))
	}
}

func (p *peer) asSocket() {
	p.status()
	p.dial()
}

func (p *peer) dial() {
	address, err := place(p.Env).Address()
	Must(p.T, err)
	socket, err := net.Dial("unix", address.Socket)
	Must(p.T, err)
	go func() { _, _ = io.Copy(p, socket) }()
	p.in, p.vanish = socket, func() { socket.Close() }
	p.leave = p.vanish
	p.frame(p.request(api.CallHello, api.Hello{Secret: address.Secret, Name: "peer", Launch: config.Launch{Env: p.Vars}}))
	p.send = func(text string) { p.frame(p.request(api.CallSend, api.Message{Text: text, Queue: true})) }
}

// http shows the response, and returns its header.
func (p *peer) http(method, url, token, session string, body io.Reader) http.Header {
	p.T.Helper()
	request, err := http.NewRequestWithContext(p.Context(), method, url, body)
	Must(p.T, err)
	request.Close, request.Header = true, http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}}
	if session != "" {
		request.Header.Set("Mcp-Session-Id", session)
	}
	response, err := http.DefaultClient.Do(request)
	Must(p.T, err)
	defer response.Body.Close()
	fmt.Fprintln(p, response.Status)
	_, _ = io.Copy(p, response.Body) // a refusal may be followed by a reset
	return response.Header
}

func (p *peer) asPanel() {
	daemon := p.status()
	p.send = func(text string) {
		p.http(http.MethodPost, daemon.URL+"/api/messages", daemon.Token, "", strings.NewReader(encode(Object{"text": text, "queue": true})))
	}
}

func (p *peer) asMCPOverHTTP() {
	daemon, session := p.status(), ""
	p.greetMCP(func(message string) {
		if id := p.http(http.MethodPost, daemon.URL+"/mcp", daemon.MCPToken, session, strings.NewReader(message)).Get("Mcp-Session-Id"); id != "" {
			session = id
		}
	})
	p.leave = func() { p.http(http.MethodDelete, daemon.URL+"/mcp", daemon.MCPToken, session, nil) }
}
