package acp

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"vibed/internal/api"
	"vibed/internal/event"
	"vibed/internal/printable"
	"vibed/internal/textfile"
	"vibed/policy"
)

// A composition is a prompt on its way to a message. A resource is named where it stands, and its
// text follows the user's.
type composition struct {
	*project
	message           api.Message
	text, attachments strings.Builder
	mentioned         []string
}

// compose also returns the files that the prompt names.
func (s *session) compose(blocks []sdk.ContentBlock) (_ api.Message, mentioned []string, err error) {
	c := &composition{project: s.project, message: api.Message{Session: string(s.id)}}
	for _, block := range blocks {
		if err := c.add(block); err != nil {
			return api.Message{}, nil, err
		}
	}
	c.message.Text = c.text.String() + c.attachments.String()
	return c.message, c.mentioned, nil
}

func (c *composition) add(block sdk.ContentBlock) error {
	switch {
	case block.Text != nil:
		c.words(block.Text.Text)
	case block.ResourceLink != nil:
		c.mention(cmp.Or(block.ResourceLink.Uri, block.ResourceLink.Name))
	case block.Image != nil:
		return c.image("", block.Image.Data)
	case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
		embedded := block.Resource.Resource.TextResourceContents
		c.attach(embedded.Uri, embedded.Text)
	case block.Resource != nil && block.Resource.Resource.BlobResourceContents != nil:
		return c.blob(block.Resource.Resource.BlobResourceContents)
	default:
		return api.Invalid.Errorf("a prompt can hold text, links, embedded files and images, and nothing else")
	}
	return nil
}

// words keeps blocks from running into each other. Editors split a sentence around a mention.
func (c *composition) words(text string) {
	before := c.text.String()
	if before != "" && text != "" && !strings.ContainsAny(before[len(before)-1:], " \t\n(") && !strings.ContainsAny(text[:1], " \t\r\n.,;:?!)") {
		c.text.WriteByte(' ')
	}
	c.text.WriteString(text)
}

// mention returns the resource's name for the model, and its path if it is a file.
func (c *composition) mention(uri string) (name, path string) {
	name = uri
	if u, err := url.Parse(uri); err == nil && u.Scheme == "file" && (u.Host == "" || u.Host == "localhost") && filepath.IsAbs(u.Path) {
		path = textfile.Resolve(u.Path)
		c.mentioned = append(c.mentioned, path)
		if name, _ = c.name(path); u.Fragment != "" {
			name += "#" + u.Fragment // the lines of a selection
		}
	}
	c.words(name)
	return name, path
}

func (c *composition) attach(uri, text string) {
	name, path := c.mention(uri)
	named, _, _ := strings.Cut(uri, "#")
	if c.message.Context == nil && path != "" && text != "" && slices.ContainsFunc([]string{path, named}, policy.Secret) {
		// The daemon keeps a message from guests if its context is a secrets file.
		if !policy.Secret(path) {
			path = strings.TrimPrefix(named, "file://")
		}
		name, _ = c.name(path)
		c.message.Context = &event.Context{Path: name, Line: 1, EndLine: strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1, Selection: text}
		return
	}
	fence := printable.Fence(text)
	fmt.Fprintf(&c.attachments, "\n\n%s:\n%s\n%s\n%s", name, fence, strings.TrimSuffix(text, "\n"), fence)
}

func (c *composition) blob(blob *sdk.BlobResourceContents) error {
	if blob.MimeType != nil && strings.HasPrefix(strings.ToLower(*blob.MimeType), "image/") {
		name, _ := c.mention(blob.Uri)
		return c.image(name, blob.Blob)
	}
	data, err := base64.StdEncoding.DecodeString(blob.Blob)
	if err != nil {
		return api.Invalid.Errorf("the content of %s is not base64: %v", printable.Cut(blob.Uri, 200), err)
	}
	file, err := textfile.Decode(data)
	if err != nil {
		return api.Invalid.Errorf("%s is neither text nor an image", printable.Cut(blob.Uri, 200))
	}
	c.attach(blob.Uri, file.Text)
	return nil
}

func (c *composition) image(name, encoded string) error {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return api.Invalid.Errorf("image %d is not base64: %v", len(c.message.Images)+1, err)
	}
	c.message.Images = append(c.message.Images, api.Image{Name: name, Data: data})
	return nil
}
