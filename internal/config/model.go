package config

import (
	"fmt"
	"maps"
	"slices"

	"vibed/internal/model"
)

// Provider is what the settings add to a provider's own account of its models.
type Provider struct {
	ContextWindow int
	Wire          string
	Prices        map[string]model.Price // by PROVIDER/NAME
}

func providerKeys() map[string]key {
	always := func(*Settings, any) bool { return true }
	return map[string]key{
		// A small window means paid summaries, and a large one takes a local server's memory.
		"context_window": {set: setWindow, loosens: always},
		"wire":           {set: text(model.CheckWire, func(s *Settings, v string) { s.Wire = v }), word: true, loosens: always},
		// A low price would get around a budget.
		"prices": {set: setPrices, userOnly: true},
	}
}

func setWindow(s *Settings, value any) error {
	tokens, ok := value.(int64)
	if !ok || tokens < model.MinWindow || tokens > model.MaxWindow {
		return fmt.Errorf("%s is not a whole number of tokens from %d to %d", show(value), model.MinWindow, model.MaxWindow)
	}
	s.ContextWindow = int(tokens)
	return nil
}

func setPrices(s *Settings, value any) error {
	table, ok := value.(map[string]any)
	if !ok {
		return fmt.Errorf("%s is not a table of models", show(value))
	}
	s.Prices = map[string]model.Price{}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if err := model.CheckName(name); err != nil {
			return err
		}
		price, err := readPrice(table[name])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		s.Prices[name] = price
	}
	return nil
}

// readPrice charges cached and written tokens as input, unless they have prices of their own.
func readPrice(value any) (model.Price, error) {
	table, _ := value.(map[string]any)
	table = lowered(table)
	if table["input"] == nil || table["output"] == nil {
		return model.Price{}, fmt.Errorf("%s is not a price such as { input = 3, output = 15 }", show(value))
	}
	dollars := map[string]float64{}
	for _, part := range slices.Sorted(maps.Keys(table)) {
		if err := oneOf(part, "input", "output", "cached", "cache_write"); err != nil {
			return model.Price{}, err
		}
		amount, ok := table[part].(float64)
		if whole, isWhole := table[part].(int64); isWhole {
			amount, ok = float64(whole), true
		}
		if inRange := amount >= 0 && amount <= 1e6; !ok || !inRange {
			return model.Price{}, fmt.Errorf("%s is not a number of dollars from 0 to 1000000", show(table[part]))
		}
		dollars[part] = amount
	}
	all := map[string]float64{"cached": dollars["input"], "cache_write": dollars["input"]}
	maps.Copy(all, dollars)
	return model.Price{Input: all["input"], Output: all["output"], Cached: all["cached"], CacheWrite: all["cache_write"]}, nil
}
