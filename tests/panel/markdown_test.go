package panel_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"vibed/internal/scripted"
	"vibed/internal/vibetest"
)

func encode(t *testing.T, v any) []byte {
	data, err := json.Marshal(v)
	vibetest.Must(t, err)
	return data
}

func TestModelTextNeverBecomesMarkupOrLoadsAnything(t *testing.T) {
	const attempts = `<script>window.ran = 1</script> <img src="/x" onerror="window.ran = 1"> <a href="https://example.com/raw">raw</a>

![picture](https://example.com/p.png) ![](data:image/png;base64,AAAA) [script](javascript:window.ran=1) [cased](JaVaScRiPt:1)
[entity](java&#115;cript:1) [relative](api/links) [network](//example.com) [file](file:///etc/passwd) <javascript:1>
[posing](https://bank.example@example.com/) [good](https://example.com/a"onclick="b) &#x202e;&#27;[2J ` + "\u2066\x07\r."
	d := start(t, nil, scripted.Say(attempts))
	page := d.open(d.Token)
	page.Say("<i>Hello</i>\u202e")
	page.Await(".ending")
	vibetest.Contains(t, page.Text("#thread"), "<i>Hello</i><U+202E>", "<script>window.ran = 1</script>", "Image: picture", "<U+202E>^[[2J <U+2066>^G^M.")
	want(t, "the number of elements that text made", value[int](page, `thread.querySelectorAll("script, img, i, [onerror], [onclick]").length`), 0)
	want(t, "the links", value[string](page, `Array.from(thread.querySelectorAll("a"), (a) => a.href).join(" ")`),
		"https://example.com/raw https://example.com/p.png https://example.com/a%22onclick=%22b")
	want(t, "every link opening apart", value[bool](page, `Array.from(thread.querySelectorAll("a")).every((a) => a.target === "_blank" && a.relList.contains("noopener"))`), true)
	want(t, "the title being harmless", strings.ContainsRune(page.Text("#session"), '\u202e'), false)
}

// shapes gives the outline of each case as the page shows it whole, as it shows it after streaming,
// and as the tokens of goldmark's HTML have it. Paragraphs count as space, since the page has no tight lists.
const shapes = `import("./markdown/render.js").then(({Markdown}) => %s.map(({Text, HTML}) => {
	const kept = /^(h\d|ul|ol|li|blockquote|pre|code|em|strong|del|a|hr|tr|th|td)$/;
	const tag = (name, href, start) => !kept.test(name) ? " " : "<" + name + (href ? " " + new URL(href) : "") + (start > 1 ? " " + start : "") + ">";
	const walk = (node) => node.nodeType === 3 ? node.data : node.matches(".caption, .task") ? "" : ((name) =>
		tag(name, node.href, node.start) + Array.from(node.childNodes, walk).join("") + (name === "hr" ? "" : kept.test(name) ? "</" + name + ">" : " "))
		(node.localName === "h3" ? "h" + node.className.at(-1) : node.localName);
	const tidy = (text) => text.split(/(<pre>.*?<\/pre>)/s).map((part, i) => i %% 2 ? part.replace(/\n?(<\/code><\/pre>)/, "$1") :
		part.replace(/\s+/g, " ").replace(/ ?(<\/?(h\d|ul|ol|li|blockquote|hr|tr|th|td)\b[^>]*>) ?/g, "$1").trim()).join("");
	const [whole, streamed] = [new Markdown(), new Markdown()];
	whole.show(Text);
	for (let i = 0; i <= Text.length; i++) streamed.show(Text.slice(0, i));
	const entities = {lt: "<", gt: ">", amp: "&", quot: '"'};
	const reference = HTML.replace(/<(\/?)(\w+)([^>]*)>/g, (_, end, name, rest) =>
		end ? (kept.test(name) ? "</" + name + ">" : " ") : tag(name, /href="(.*?)"/.exec(rest)?.[1], /start="(\d+)/.exec(rest)?.[1]))
		.replace(/&(lt|gt|amp|quot);/g, (_, name) => entities[name]);
	return [walk(whole.node), walk(streamed.node), reference].map(tidy);
}))`

func TestMarkdownAgreesWithGoldmarkWholeAndStreamed(t *testing.T) {
	d := start(t, nil)
	source, err := os.ReadFile("testdata/markdown.txt")
	vibetest.Must(t, err)
	type example struct{ Text, HTML string }
	var examples []example
	for text := range strings.SplitSeq(string(source), "\n%%\n") {
		var html bytes.Buffer
		vibetest.Must(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(text), &html))
		examples = append(examples, example{text, html.String()})
	}
	results := value[[][3]string](d.open(d.WatchToken), fmt.Sprintf(shapes, encode(t, examples)))
	want(t, "the number of results", len(results), len(examples))
	for i, got := range results {
		if got[0] != got[2] || got[1] != got[2] {
			t.Errorf("%q\n   whole: %q\nstreamed: %q\ngoldmark: %q", examples[i].Text, got[0], got[1], got[2])
		}
	}
}

func TestALongBlockGoesOnGrowingWhileItStreams(t *testing.T) {
	pieces := make(chan string, 1)
	d := start(t, nil, scripted.Pieces(pieces))
	page := d.open(d.Token)
	page.Say("List them.")
	for i, piece := range []string{strings.Repeat("- an item of the list\n", 500), "- one more\n", "- the last\n"} {
		pieces <- piece
		page.AwaitTrue(fmt.Sprintf(`thread.querySelectorAll(".markdown li").length === %d`, 500+i))
	}
	close(pieces)
	page.Await(".ending")
	want(t, "the number of lists", page.Count(".markdown ul"), 1)
}

// A parser that took quadratic time over one of these would not end within the test's patience.
func TestPathologicalMarkdownIsParsed(t *testing.T) {
	d := start(t, nil)
	units := []string{"*a ", "*a* ", "**a*", "_a ", "[", "[a](", "[a]( \"", "![[", "`a``b```", "> ", ">\n", "- ", "- a\n ", "1. ", " ", "#", "# #", "-", "|", "a|b\n", "<http://", "http://)", "&#", "\\", "\x1b", "a\x1b", "~~a"}
	const parse = `import("./markdown/blocks.js").then(async ({parseBlocks}) => { const {parseInline} = await import("./markdown/inline.js");
		return %s.filter((unit) => { const text = unit.repeat(200_000 / unit.length) + "x"; return parseBlocks(text.split("\n")).length && parseInline(text).length }).length })`
	want(t, "the number of texts parsed", value[int](d.open(d.WatchToken), fmt.Sprintf(parse, encode(t, units))), len(units))
}
