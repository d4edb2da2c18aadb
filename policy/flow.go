package policy

import (
	"path"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// outcome holds the folders that the shell may be in after a command, by its exit status.
type outcome struct{ ok, failed []string }

func stay(s scope) outcome { return outcome{s.dirs, s.dirs} }

func (o outcome) either() []string { return union(o.ok, o.failed) }

func (o outcome) merge(other outcome) outcome {
	return outcome{union(o.ok, other.ok), union(o.failed, other.failed)}
}

func union(a, b []string) []string {
	for _, dir := range b {
		if !slices.Contains(a, dir) {
			a = append(slices.Clip(a), dir)
		}
	}
	return a
}

// at returns the scope in other folders. A branch that cannot be reached is still judged, in the
// folders as they were.
func (j *judge) at(s scope, dirs []string) scope {
	const most = 8
	if len(dirs) > most {
		j.question(s, "the command changes folder too often to follow")
		dirs = dirs[:1]
	}
	if len(dirs) > 0 {
		s.dirs = dirs
	}
	return s
}

// changeFolder judges cd. No rule covers one that cannot be followed, since every later path
// would be judged from the wrong place.
func (j *judge) changeFolder(c call) outcome {
	j.restrict(c.words)
	args := c.words[1:]
	if len(args) == 0 {
		args = []word{{text: j.Home}}
	}
	if len(args) == 2 && args[0].text == "--" {
		args = args[1:]
	}
	target := args[0].text
	if len(args) > 1 || !args[0].literal() || target == "" || target[0] == '-' || c.pinned || len(c.settings) > 0 {
		j.question(c.scope, "where "+quoteWords(c.words)+" leads cannot be followed")
		return stay(c.scope)
	}
	var out outcome
	for _, dir := range c.dirs {
		spelled := join(dir, target)
		if len(spelled) > maxPath || !j.spend(1) {
			j.question(c.scope, "where "+quoteWords(c.words)+" leads cannot be followed")
			return stay(c.scope)
		}
		// The shell drops "link/.." before it follows links, and does as the kernel would if that fails.
		ends := []string{path.Clean(spelled)}
		if physical := j.resolve(spelled); physical != j.resolve(ends[0]) {
			ends = append(ends, physical)
		}
		for _, end := range ends {
			if concern := j.look(dir, end); concern != "" {
				j.object(c, concern, "")
			}
		}
		out.ok = union(out.ok, ends)
		if _, folder := j.Disk.Stat(spelled); !folder || len(ends) > 1 || j.change != "" {
			out.failed = append(out.failed, dir)
		}
	}
	return out
}

func (j *judge) list(statements []*syntax.Stmt, s scope) outcome {
	out := stay(s)
	if !j.descend() {
		return out
	}
	for _, statement := range statements {
		out = j.statement(statement, j.at(s, out.either()))
	}
	j.depth--
	return out
}

func (j *judge) statement(statement *syntax.Stmt, s scope) outcome {
	if statement == nil || j.denied != "" {
		return stay(s)
	}
	j.spend(1)
	j.comments(statement.Comments, s)
	// A redirection is opened before its command runs, and may keep a cd from happening.
	for _, redirect := range statement.Redirs {
		j.redirect(redirect, statement, s)
	}
	out := j.command(statement.Cmd, s)
	if len(statement.Redirs) > 0 {
		out.failed = union(out.failed, s.dirs)
	}
	switch {
	case statement.Background:
		return stay(s)
	case statement.Negated:
		return outcome{out.failed, out.ok}
	}
	return out
}

func (j *judge) command(command syntax.Command, s scope) outcome {
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		return j.simple(c, s)
	case *syntax.BinaryCmd:
		return j.chain(c, s)
	case *syntax.Block:
		j.comments(c.Last, s)
		return j.list(c.Stmts, s)
	case *syntax.Subshell:
		j.comments(c.Last, s)
		j.subshell(c.Stmts, s)
	case *syntax.IfClause:
		return j.branches(c, s)
	case *syntax.CaseClause:
		j.cases(c, s)
	case *syntax.ForClause:
		j.forLoop(c, s)
	case *syntax.WhileClause:
		j.comments(slices.Concat(c.CondLast, c.DoLast), s)
		clear(s.values)
		j.inPlace(slices.Concat(c.Cond, c.Do), s)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			j.inPlace([]*syntax.Stmt{c.Stmt}, s)
		}
	case *syntax.TestClause:
		j.condition(c, s)
	case *syntax.DeclClause:
		j.declaration(c, s)
	case *syntax.FuncDecl:
		j.question(s, "the command defines a function")
		j.list([]*syntax.Stmt{c.Body}, s)
	case *syntax.CoprocClause:
		j.question(s, "the command starts a coprocess")
		j.list([]*syntax.Stmt{c.Stmt}, s)
	default:
		j.question(s, arithmetic)
		j.expansions(c, s)
	}
	return stay(s)
}

// chain judges "a && b || c | d". The parser nests it to the left, but its length is no depth.
func (j *judge) chain(last *syntax.BinaryCmd, s scope) outcome {
	links := []*syntax.BinaryCmd{last}
	for {
		left := links[len(links)-1].X
		link, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || left.Negated || left.Background || len(left.Redirs) > 0 {
			break
		}
		j.comments(left.Comments, s)
		links = append(links, link)
	}
	out := j.statement(links[len(links)-1].X, s)
	for _, link := range slices.Backward(links) {
		switch link.Op {
		case syntax.AndStmt:
			out = j.statement(link.Y, j.at(s, out.ok)).merge(outcome{failed: j.bounded(s, out.failed)})
		case syntax.OrStmt:
			next := j.statement(link.Y, j.at(s, out.failed))
			if len(out.failed) > 0 {
				out = next.merge(outcome{ok: j.bounded(s, out.ok)})
			}
		default:
			j.statement(link.Y, s)
			out = stay(s)
		}
	}
	return out
}

// bounded keeps the folders that a long chain gathers few.
func (j *judge) bounded(s scope, dirs []string) []string {
	if len(dirs) == 0 {
		return nil
	}
	return j.at(s, dirs).dirs
}

func (j *judge) branches(clause *syntax.IfClause, s scope) outcome {
	var ends []string
	for ; clause != nil; clause = clause.Else {
		j.comments(slices.Concat(clause.CondLast, clause.ThenLast, clause.Last), s)
		tested := j.list(clause.Cond, s)
		ends = j.bounded(s, union(ends, j.list(clause.Then, j.at(s, tested.ok)).either()))
		s = j.at(s, tested.failed)
	}
	ends = union(ends, s.dirs)
	return outcome{ends, ends}
}

func (j *judge) cases(clause *syntax.CaseClause, s scope) {
	j.comments(clause.Last, s)
	j.data(clause.Word, s)
	for _, item := range clause.Items {
		j.comments(slices.Concat(item.Comments, item.Last), s)
		for _, pattern := range item.Patterns {
			j.data(pattern, s)
		}
		j.inPlace(item.Stmts, s)
	}
}

// inPlace judges statements that may run any number of times or stop halfway, which is sound if
// none of them changes folder.
func (j *judge) inPlace(statements []*syntax.Stmt, s scope) {
	s.pinned = true
	j.list(statements, s)
}

func (j *judge) subshell(statements []*syntax.Stmt, s scope) {
	s.pinned = false
	j.list(statements, s)
}
