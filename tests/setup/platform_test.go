package setup_test

import (
	"archive/zip"
	"bytes"
	"runtime"
	"testing"

	. "vibed/internal/vibetest"
)

func TestAnotherMachinesPackageIsRefused(t *testing.T) {
	t.Parallel()
	env := machine(t, nil)
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, text := range map[string]string{
		"extension/package.json": `{"name":"vibed"}`,
		"extension.vsixmanifest": `<Identity Language="en-US" Id="vibed" TargetPlatform="win32-x64"/>`,
	} {
		file, err := archive.Create(name)
		Must(t, err)
		_, err = file.Write([]byte(text))
		Must(t, err)
	}
	Must(t, archive.Close())
	env.Write("vibed.vsix", data.String())
	program(env, "codium", "echo >installed")
	Contains(t, env.Want(1, "init", "vscode", "--vsix", "vibed.vsix").Stderr, "for win32-x64", runtime.GOOS+"-"+runtime.GOARCH)
	env.WantNoFile("installed")
}
