package vm

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"
)

func FuzzKernel(f *testing.F) {
	image := make([]byte, 0x300)
	copy(image[0x202:], "HdrS")
	binary.LittleEndian.PutUint32(image[0x24c:], 0x40)
	f.Add(image)
	f.Add([]byte("linux-image-amd64\n  Depends: linux-image-6.1.0-amd64\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		isKernel(data)
		if got := (workshop{}).unpackKernel(t.Context(), data); !bytes.Equal(got, data) && !startsDirectly(got) {
			t.Error("the image was replaced by one that cannot start")
		}
		for _, name := range kernelPackages(string(data)) {
			if !strings.HasPrefix(name, "linux-") || !bytes.Contains(data, []byte(name)) {
				t.Errorf("it would download %q", name)
			}
		}
	})
}

// The names become arguments of apt-get.
func FuzzKernelPackages(f *testing.F) {
	f.Add("linux-image-amd64\n  Depends: linux-image-6.1.0-9-amd64\n  Depends: <linux-modules-6>\n  Suggests: -o\n")
	f.Fuzz(func(t *testing.T, depends string) {
		for _, name := range kernelPackages(depends) {
			if !strings.HasPrefix(name, "linux-") || !strings.Contains(depends, name) || strings.Contains(name, "\n") {
				t.Errorf("picked %q", name)
			}
		}
	})
}
