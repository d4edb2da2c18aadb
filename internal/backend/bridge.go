package backend

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"

	"vibed/internal/textfile"
)

// BridgeCommand is the hidden command of vibed that runs [Bridge], and BridgeVariable holds its address.
const (
	BridgeCommand  = "agent-bridge"
	BridgeVariable = "VIBED_CHECK_URL"
)

func bridgeProgram() string {
	path, _ := os.Executable() // without it the agent says that the server does not start
	return textfile.Resolve(path)
}

// Bridge is the check's server on standard input and output, inside the sandbox: it posts each line to url.
func Bridge(ctx context.Context, url string, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	var posting sync.WaitGroup
	defer posting.Wait()
	defer cancel(nil)
	var writing sync.Mutex
	client := &http.Client{Transport: &http.Transport{}}
	lines := bufio.NewScanner(in)
	for lines.Buffer(nil, maxNoise); ctx.Err() == nil && lines.Scan(); {
		line := bytes.Clone(lines.Bytes())
		posting.Go(func() {
			answer, err := post(ctx, client, url, line)
			if writing.Lock(); err == nil && len(answer) > 0 {
				_, err = fmt.Fprintf(out, "%s\n", answer)
			}
			if writing.Unlock(); err != nil {
				cancel(err)
			}
		})
	}
	return errors.Join(lines.Err(), context.Cause(ctx))
}

func post(ctx context.Context, client *http.Client, url string, message []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(message))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return bytes.TrimSpace(answer), err
}
