package loop_test

import (
	"fmt"
	"strings"
	"testing"

	"vibed/internal/event"
	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func costly(n int) (replies []scripted.Reply) {
	for i := range n {
		replies = append(replies, scripted.Using(scripted.Usage{Input: 900, Cached: 600, Output: 100, Cost: 0.25}, Bash(fmt.Sprint("echo ", i))))
	}
	return replies
}

func TestABudgetEndsTheTurn(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		user, repository, variable, flag string
		steps                            int
	}{
		"a flag beats a variable":    {variable: "1000", flag: "--budget-tokens=2500", steps: 3},
		"a variable":                 {variable: "2000", user: "budget_tokens = 1", steps: 2},
		"dollars":                    {flag: "--budget-usd=$0.50", steps: 2},
		"a repository tightens":      {user: "budget_usd = 1", repository: "budget_usd = 0.2", steps: 1},
		"a repository cannot loosen": {user: "budget_tokens = 2000\nbudget_usd = 0.75", repository: "budget_tokens = 0\nbudget_usd = 9", steps: 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := Start(t, Files{"vibed.toml": c.repository}, costly(c.steps)...)
			env.Configure(c.user)
			env.Setenv("VIBED_BUDGET_TOKENS", c.variable)
			Contains(t, env.Want(1, strings.Fields("run Work. "+c.flag)...).Stderr, "of its budget of",
				fmt.Sprintf("Tokens: %d in (%d cached), %d out. Cost: $%.4f.", 900*c.steps, 600*c.steps, 100*c.steps, 0.25*float64(c.steps)))
			Same(t, "steps", len(env.Model.Requests()), c.steps)
			Same(t, "the next answer", env.Want(0, "run", "--continue", "Go on.").Stdout, "Done.\n")
			Same(t, "cached", logged(env, event.TurnEnded)[0].Usage.Cached, 600*c.steps)
		})
	}
}

func TestAnyViewTakesTheBudgetFlags(t *testing.T) {
	t.Parallel()
	env := Start(t, nil, costly(2)...)
	terminal := env.Command("--budget-tokens", "1500")
	terminal.Stdin = strings.NewReader("Work.\n")
	r := env.Spawn(terminal).Wait()
	Contains(t, r.Stdout+r.Stderr, "of its budget of 1500")
}

func TestABudgetThatCannotBeKept(t *testing.T) {
	t.Parallel()
	env := Start(t, nil, Bash("echo 1"), scripted.Using(scripted.Usage{Input: 900}, Bash("echo 2")))
	Contains(t, env.Want(2, "run", "--budget-usd", "lots", "Work.").Stderr, "--budget-usd: lots is not an amount")
	Contains(t, env.Want(1, "run", "--budget-tokens", "100", "Work.").Stderr, "of its budget of 100") // by the estimate
	Contains(t, env.Want(1, "run", "--budget-usd", "1", "Work.").Stderr, "the price of custom/scripted is unknown")
}
