// Package browsertest lets a Go test use a page in real Chromium, which reaches only loopback.
//
// A selector is Playwright's: CSS, `text=Done`, or `role=button[name="Allow"]`. Each action waits
// until it can be done, and ends the test if it cannot.
package browsertest

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"vibed/internal/vibetest"
)

// A Page is a tab, or a frame in one. Use it from the test's own goroutine.
type Page struct {
	t      testing.TB
	driver *driver
	target int
}

// A Device is what a page is opened on. The zero value is a light window of 900 by 700 pixels.
type Device struct {
	Width  int     `json:"width"`
	Height int     `json:"height"`
	Scale  float64 `json:"scale"`
	Dark   bool    `json:"dark"`
	Touch  bool    `json:"touch"`
	Script string  `json:"script"` // runs in every frame before the page's own
}

// Open loads url in a browser profile of its own. When the test ends, it fails if the page threw,
// broke its content security policy, or asked for anything beyond loopback.
func Open(t testing.TB, url string) *Page {
	t.Helper()
	return Device{}.Open(t, url)
}

// Open is like the function [Open].
func (d Device) Open(t testing.TB, url string) *Page {
	t.Helper()
	d.Width, d.Height = cmp.Or(d.Width, 900), cmp.Or(d.Height, 700)
	p := (&Page{t: t, driver: sharedDriver(t)}).derive("open", d)
	t.Cleanup(p.end)
	p.Go(url)
	return p
}

func (p *Page) end() {
	var text string
	if p.t.Failed() && p.driver.call(p.target, &text, "text", "body") == nil {
		p.t.Logf("the page showed:\n%.3000s", text)
	}
	var faults []string
	p.do(&faults, "close")
	for _, fault := range faults {
		p.t.Errorf("the page: %s", fault)
	}
}

func (p *Page) do(result any, operation string, args ...any) {
	p.t.Helper()
	if err := p.driver.call(p.target, result, operation, args...); err != nil {
		p.t.Fatalf("%s: %v", operation, err)
	}
}

func (p *Page) derive(operation string, args ...any) *Page {
	p.t.Helper()
	derived := *p
	p.do(&derived.target, operation, args...)
	return &derived
}

// Tab loads url in a further tab of the same profile.
func (p *Page) Tab(url string) *Page {
	p.t.Helper()
	tab := p.derive("tab")
	tab.Go(url)
	return tab
}

// Frame returns the page inside an iframe.
func (p *Page) Frame(selector string) *Page { p.t.Helper(); return p.derive("frame", selector) }

// Go loads url.
func (p *Page) Go(url string) { p.t.Helper(); p.do(nil, "go", url) }

// Reload loads the page again.
func (p *Page) Reload() { p.t.Helper(); p.do(nil, "reload") }

// Click clicks the one element that matches.
func (p *Page) Click(selector string) { p.t.Helper(); p.do(nil, "click", selector) }

// Button is the selector of the buttons with exactly this name.
func Button(name string) string { return fmt.Sprintf("role=button[name=%qs]", name) }

// Fill focuses a field and replaces its text.
func (p *Page) Fill(selector, text string) { p.t.Helper(); p.do(nil, "fill", selector, text) }

// Type types wherever the focus is.
func (p *Page) Type(text string) { p.t.Helper(); p.do(nil, "type", text) }

// Press presses keys in turn, such as "Enter" or "Shift+Tab".
func (p *Page) Press(keys ...string) {
	p.t.Helper()
	for _, key := range keys {
		p.do(nil, "press", key)
	}
}

// Await waits until a match is visible.
func (p *Page) Await(selector string) { p.t.Helper(); p.do(nil, "await", selector, "attached") }

// AwaitGone waits until no match is visible.
func (p *Page) AwaitGone(selector string) { p.t.Helper(); p.do(nil, "await", selector, "detached") }

// AwaitTrue waits until a JavaScript expression holds.
func (p *Page) AwaitTrue(expression string) {
	p.t.Helper()
	vibetest.Until(p.t, expression, func() (holds bool) {
		p.Eval(expression, &holds)
		return holds
	})
}

// Count returns how many matches are visible now.
func (p *Page) Count(selector string) (n int) { p.t.Helper(); p.do(&n, "count", selector); return n }

// Text returns what the one element that matches shows.
func (p *Page) Text(selector string) (text string) {
	p.t.Helper()
	p.do(&text, "text", selector)
	return text
}

// Eval awaits a JavaScript expression, and decodes its value into result unless that is nil.
func (p *Page) Eval(expression string, result any) { p.t.Helper(); p.do(result, "eval", expression) }

// Resize sets the window's size in CSS pixels.
func (p *Page) Resize(width, height int) { p.t.Helper(); p.do(nil, "resize", width, height) }

// SetDark sets the system's colour scheme.
func (p *Page) SetDark(dark bool) { p.t.Helper(); p.do(nil, "dark", dark) }

// Screenshot writes a PNG file.
func (p *Page) Screenshot(path string) { p.t.Helper(); p.do(nil, "screenshot", path) }

// CPU returns how long the page's main thread has run since the first call, for scripts, style, layout and painting.
func (p *Page) CPU() time.Duration {
	p.t.Helper()
	var seconds float64
	p.do(&seconds, "cpu")
	return time.Duration(seconds * float64(time.Second))
}

// Audit returns what axe-core finds wrong with the page's accessibility.
func (p *Page) Audit() (violations []string) {
	p.t.Helper()
	p.do(&violations, "audit")
	return violations
}
