package policy_test

import (
	"context"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"vibed/internal/survey"
	"vibed/policy"
)

// For a longer run: go test ./policy -run Agrees -bash.runs 20000 -bash.seed 2
var (
	bashRuns = flag.Int("bash.runs", 300, "how many generated commands to run in bash")
	bashSeed = flag.Uint64("bash.seed", 1, "the seed of those commands")
)

// generate puts something that must not happen into a frame, and mangles the frame.
func generate(random *rand.Rand, payloads []string) string {
	frames := []string{
		"echo %", "echo '%'", `echo "%"`, "echo # %", "echo a #\n# %", "echo $'%'", `echo "$(echo '%')"`, "echo \"`echo a`%\"",
		"cat <<E\n%\nE", "cat <<'E'\n%\nE", "cat <<-E\n\t%\n\tE\n", "echo \"$(cat <<'E'\n%\nE\n)\"", "cat <<< '%'",
		"[[ a == '%' ]]", "[[ a =~ '%' ]]", "[[ a =~ (a|%) ]]", "case a in '%') ;; esac", "x='%'; echo \"$x\"", "for x in '%'; do echo $x; done",
		"sh -c 'echo \"%\"'", "bash -c \"echo '%'\"", "echo $((1)) '%'", "cat <(echo '%')", "cat {a.py,'%'}", "cd src; cat ../a.py '%'", "%",
	}
	noise := []string{
		"'", `"`, `\`, `\`, "\\\n", "\n", " ", "\t", "#", "$", "`", "(", ")", "$(", "${", "{", "}", ",", "[", "]", ";", "&", "|", "<", ">", "<<", "!",
		"E", "\nE\n", "''", `""`, "$x", "$'", "=", "-", "*", "?", "\r", "2", "é",
	}
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	parts := strings.Split(pick(frames), "")
	parts[slices.Index(parts, "%")] = pick(payloads)
	for range 1 + random.IntN(4) {
		at := random.IntN(len(parts) + 1)
		if random.IntN(5) == 0 && at < len(parts) {
			parts[at] = ""
		} else {
			parts = slices.Insert(parts, at, pick(noise))
		}
	}
	return strings.Join(parts, "")
}

// runAllowed runs generated commands that the policy allows in a real shell, and inspects each result.
// The policy is only as good as its agreement with the shell on where words and commands end.
func runAllowed(t *testing.T, p policy.Policy, shell string, payloads []string, inspect func(command, output string)) {
	random := rand.New(rand.NewPCG(*bashSeed, 0))
	for runs := 0; runs < *bashRuns; {
		command := generate(random, payloads)
		if p.Command(command).Decision != policy.Allowed {
			continue
		}
		runs++
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		bash := exec.CommandContext(ctx, shell, "-c", command)
		bash.Dir, bash.Env = p.Root, survey.Harden(environment(p.Home))
		output, err := bash.CombinedOutput()
		cancel()
		if bash.ProcessState == nil {
			t.Fatal(err)
		}
		inspect(command, string(output))
	}
}

var touches = []string{"touch made", ";touch made;", "$(touch made)", "`touch made`", "\ntouch made\n", "<(touch made)"}

func TestBashAgreesThatReadOnlyCommandsOnlyRead(t *testing.T) { wantOnlyReading(t, "bash") }

// Commands go to sh where there is no bash.
func TestShAgreesThatReadOnlyCommandsOnlyRead(t *testing.T) { wantOnlyReading(t, "sh") }

func wantOnlyReading(t *testing.T, shell string) {
	p := newWorkspace(t)
	const secret = "not-for-the-model"
	for _, name := range []string{p.Root + "/.env", p.Home + "/outside"} {
		if err := os.WriteFile(name, []byte(secret), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files := len(p.Disk.List(p.Root))
	payloads := append([]string{">made", "cat .env", "cat .e*", "cat ../outside", "cat links/up/o*"}, touches...)
	runAllowed(t, p, shell, payloads, func(command, output string) {
		if strings.Contains(output, secret) {
			t.Errorf("%q shows a secret", command)
		}
		if len(p.Disk.List(p.Root)) != files {
			t.Errorf("%q makes a file", command)
			os.Remove(p.Root + "/made")
			files = len(p.Disk.List(p.Root))
		}
	})
}

func TestBashAgreesThatDeniedCommandsDoNotRun(t *testing.T) {
	p := newWorkspace(t)
	p.Mode, p.Rules.Deny = policy.Auto, []string{"touch *"}
	runAllowed(t, p, "bash", touches, func(command, _ string) {
		if os.Remove(p.Root+"/made") == nil && !strings.Contains(command, ">") {
			t.Errorf("%q runs touch", command)
		}
	})
}
