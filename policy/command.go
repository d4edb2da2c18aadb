package policy

const (
	maxCommand = 128 << 10
	maxDepth   = 100

	tooLong = "the command is longer than the limit of 128 KiB"
	tooDeep = "the command is nested deeper than the limit of 100 levels"
)

// Command judges a command line that bash is to run in the workspace's root. Every simple command,
// redirection and expansion in it is judged, and the strictest result wins.
func (p Policy) Command(text string) Ruling {
	if !p.usable() {
		return Ruling{Reason: unusable}
	}
	if len(text) > maxCommand {
		return Ruling{Reason: sentence(tooLong)}
	}
	j := newJudge(p)
	j.script(text, scope{dirs: []string{p.Root}})
	return j.ruling()
}

// judge gathers the findings on one command line. Each is the first of its kind, as a clause.
type judge struct {
	*site
	allow, ask, deny []rule

	depth    int
	programs map[[2]string]string // concerns, by folder and name
	hazards  map[string]string    // what GitHazard said, by folder

	denied  string // a deny rule matched, or a limit was passed
	asked   string // an ask rule matched, or a deny rule may
	hidden  string // a part could not be seen, so no rule could be held against it
	change  string // a part is not known to be read-only
	doubt   string // such a part has no allow rule either
	covered string // the allow rule of a part that has one
	offer   string
}

// scope is what a part of a command line inherits from the parts around it.
type scope struct {
	// dirs are the folders that the shell may be in; there are several after a cd that may fail.
	dirs []string
	// own are the variables that the script itself has set, and values those that a loop holds now.
	// Values are cleared before a body that is judged once but runs often, and may assign as it goes.
	own    map[string]bool
	values map[string]word
	source string
	// continued is the offset of the last backslash that ends a line of the source, or -1.
	continued int
	// portable says that the shell may be one without bash's extensions, which reads them otherwise.
	portable bool
	// pinned says that a change of folder here could not be followed.
	pinned bool
	// covered says that an allow rule matched the wrapper around this part.
	covered bool
}

func newJudge(p Policy) *judge {
	j := &judge{site: newSite(p), programs: map[[2]string]string{}, hazards: map[string]string{}}
	var askFault, denyFault error
	j.allow, _ = parseRules(p.Rules.Allow)
	j.ask, askFault = parseRules(p.Rules.Ask)
	j.deny, denyFault = parseRules(p.Rules.Deny)
	for _, fault := range [...]error{denyFault, askFault} {
		if fault != nil {
			first(&j.asked, fault.Error())
		}
	}
	return j
}

func (j *judge) ruling() Ruling {
	readOnly := j.change == ""
	ruled := func(d Decision, clause string) Ruling {
		return Ruling{Decision: d, Reason: sentence(clause), ReadOnly: readOnly}
	}
	switch {
	case j.denied != "":
		return Ruling{Decision: Denied, Reason: sentence(j.denied)}
	case j.Mode == Plan && !readOnly:
		return Ruling{Decision: Denied, Reason: sentence(j.change + ", and plan mode runs only read-only commands")}
	case j.asked != "":
		return ruled(Asked, j.asked)
	case j.hidden != "" && len(j.ask)+len(j.deny) > 0:
		return ruled(Asked, j.hidden+", so the deny and ask rules cannot be applied")
	case readOnly:
		return ruled(Allowed, "the command only reads, within the workspace")
	case j.Mode == Auto:
		return ruled(Allowed, "auto mode runs every command that no rule stops")
	case j.doubt != "":
		return Ruling{Decision: Asked, Reason: sentence(j.doubt), Rule: j.offer}
	}
	return ruled(Allowed, "the allow rule "+quote(j.covered)+" covers the command")
}

// question records a part that is not known to be read-only. An empty clause is no finding.
func (j *judge) question(s scope, clause string) {
	first(&j.change, clause)
	if !s.covered {
		first(&j.doubt, clause)
	}
}

// obscure records a part that may run commands which the policy cannot see.
func (j *judge) obscure(s scope, clause string) {
	first(&j.hidden, clause)
	j.question(s, clause)
}

// descend enters one level of nesting, unless that is one too many. The caller decrements depth.
func (j *judge) descend() bool {
	if j.depth > maxDepth {
		first(&j.denied, tooDeep)
	}
	if j.denied != "" {
		return false
	}
	j.depth++
	return true
}

func first(finding *string, clause string) {
	if *finding == "" {
		*finding = clause
	}
}
