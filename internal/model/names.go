package model

import "slices"

// Providers returns what may stand before the slash of PROVIDER/NAME.
func Providers() (names []string) {
	for _, p := range slices.Concat(providers, elsewhere) {
		names = append(names, p.name)
	}
	return names
}
