package backend

import (
	"maps"
	"slices"
)

// Known returns the names of the agents that need no settings.
func Known() []string { return slices.Sorted(maps.Keys(knownAgents())) }
