package policy

import (
	"io/fs"
	"path"
	"strings"
)

// Read judges a file tool's reading of a path, which is absolute or relative to the workspace. Of a
// folder it judges only the folder itself: a tool that searches it must leave out secrets files.
func (p Policy) Read(name string) Ruling {
	if !p.usable() {
		return Ruling{Reason: unusable}
	}
	ruling := Ruling{Decision: Allowed, Reason: sentence(quote(name) + " may be read")}
	if concern := newSite(p).read(p.Root, name); concern != "" {
		ruling = p.refer(concern)
	}
	ruling.ReadOnly = true
	return ruling
}

// Write judges a file tool's changing of a path, which is absolute or relative to the workspace.
func (p Policy) Write(name string) Ruling {
	if !p.usable() {
		return Ruling{Reason: unusable}
	}
	s := newSite(p)
	if concern := s.write(name); concern != "" {
		return p.refer(concern)
	}
	shown := quote(s.relative(join(p.Root, name)))
	switch p.Mode {
	case Ask, Auto:
		return Ruling{Decision: Allowed, Reason: sentence(shown + " is an ordinary file in the workspace")}
	case Plan:
		return p.refer("the call changes " + shown)
	}
	return p.refer("review mode asks before " + shown + " is changed")
}

// write returns what speaks against changing a path in any mode, or "".
func (s *site) write(name string) string {
	spelled := join(s.Root, name)
	// An edit shows the text around a near miss, so whoever may change a file can also read it.
	if concern := s.read(s.Root, name); concern != "" {
		return concern
	}
	target := s.resolve(spelled)
	shown := s.show(spelled, target)
	if !within(target, s.root()) {
		return shown + " is outside the workspace"
	}
	if s.private(target) {
		return shown + " is in vibed's own folders"
	}
	if protected(s.relative(target)) || s.passesProtected(spelled) || s.behindProtectedLink(target) {
		return shown + " is a protected path: git, an editor, a shell or vibed acts on it by itself"
	}
	return ""
}

// passesProtected reports whether the path, as spelled, has a protected name within the workspace.
// Such a name may be a link to an ordinary one.
func (s *site) passesProtected(spelled string) bool {
	relative := s.relative(spelled)
	return !path.IsAbs(relative) && protected(relative)
}

// behindProtectedLink reports whether a protected name at the root is a link that leads to target.
func (s *site) behindProtectedLink(target string) bool {
	target = fold(target)
	names := strings.Fields(protectedNames + " .git/hooks .git/config .gitattributes .gitmodules")
	// Only a listing shows other spellings, such as VIBED.TOML, and the names that a pattern protects.
	entries := s.Disk.List(s.root())
	s.spend(costOfListing + len(entries))
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink != 0 && protected(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	for _, name := range names {
		link := path.Join(s.root(), name)
		if end := s.resolve(link); end != link && within(target, fold(end)) {
			return true
		}
	}
	return false
}
