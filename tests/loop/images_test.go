package loop_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vibed/internal/api"
	"vibed/internal/event"
	. "vibed/internal/vibetest"
)

func square(t *testing.T, side int) string {
	var file bytes.Buffer
	Must(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, side, side))))
	return file.String()
}

func TestImagesAreStoredOnceAndShown(t *testing.T) {
	t.Parallel()
	file := square(t, 5)
	encoded := base64.StdEncoding.EncodeToString([]byte(file))
	env := Start(t, Files{"shot.png": file}, Read("shot.png"))
	env.Want(0, "run", "--image", "shot.png", "What is this?")
	view, panel := env.Attach("tester"), env.Status()
	status, _, _ := request(t, "POST", panel.URL+"/api/messages?token="+panel.Token, Object{"images": []Object{{"data": encoded}}})
	Same(t, "status", status, 200)
	view.WantEnd(2, event.Completed)
	Same(t, "images", strings.Join(env.Heard().Images(), " "), strings.TrimSpace(strings.Repeat("data:image/png;base64,"+encoded+" ", 3)))
	Lacks(t, env.Want(0, "events", "--once", "--raw").Stdout, encoded)
	stored, _ := filepath.Glob(filepath.Join(env.Folders().Workspace, "images", "*"))
	Same(t, "files", len(stored), 1)

	address := panel.URL + "/api/images/" + view.Await(event.ToolFinished, 1).Images[0].ID
	_, kind, served := request(t, "GET", address+"?token="+panel.WatchToken, nil)
	Same(t, "the image", kind+served, "image/png"+file)
	for address, want := range map[string]int{address: 403, panel.URL + "/api/images/..%2Fdaemon.json?token=" + panel.Token: 404} {
		status, _, _ = request(t, "GET", address, nil)
		Same(t, address, status, want)
	}

	env.Want(0, "stop")
	Must(t, os.Remove(stored[0]))
	env.Want(0, "run", "--continue", "And now?")
	Contains(t, env.Heard().Text(), "its file is gone")
}

func TestBadImagesAreRefused(t *testing.T) {
	t.Parallel()
	file := square(t, 50)
	bad := Files{"cut.png": file[:len(file)-20], "large.png": file + strings.Repeat("\x00", 4<<20), "text.png": "<svg/>"}
	env := Start(t, bad, Read("cut.png"), Read("large.png"))
	panel := env.Status()
	for name, want := range map[string]string{"cut.png": "is damaged", "large.png": "3.5 MiB", "text.png": "is not a PNG"} {
		Contains(t, env.Want(2, "run", "--image", name, "Look.").Stderr, name, want)
		_, _, text := request(t, "POST", panel.URL+"/api/messages?token="+panel.Token, api.Message{Images: []api.Image{{Name: name, Data: []byte(bad[name])}}})
		Contains(t, text, name, want)
	}
	env.Want(0, "run", "Look.")
	Contains(t, env.Heard().Text(), "cut.png is damaged", "large.png is larger")
	Same(t, "images", len(env.Heard().Images()), 0)
}
