package client

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

const maxSchema = 64 << 10

type object = map[string]any

// portableSchema rewrites a tool's schema as one that every provider accepts, since one that is refused
// fails the whole request. The result may allow more than the original: the server checks arguments itself.
// renamed leads from the new names of arguments back to the server's.
//
// Branches at the root become one object with all their properties, and a tuple an array of any of its
// items. A $ref becomes its target, or any value if it recurs or leads elsewhere. Types such as "int", unknown
// or ill-typed keywords, and patterns that not every engine compiles are mended or left out.
func portableSchema(raw json.RawMessage) (schema json.RawMessage, renamed map[string]string, err error) {
	given := decode(raw)
	if text, ok := given.(string); ok { // encoded twice
		given = decode([]byte(text))
	}
	if _, ok := given.(object); !ok && given != nil && given != true {
		return nil, nil, errors.New("its inputSchema is not a schema")
	}
	c := cleaner{document: given, budget: maxNodes}
	root, ok := flatten(c.clean(given, 0))
	switch {
	case c.budget < 0:
		return nil, nil, fmt.Errorf("its schema has more than %d parts", maxNodes)
	case !ok:
		return nil, nil, errors.New("its arguments are not an object")
	}
	renamed = renameArguments(root)
	if schema, err = json.Marshal(root); len(schema) > maxSchema {
		return nil, nil, errors.New("its schema is over the limit of 64 KiB")
	}
	return schema, renamed, err
}

// decode keeps numbers as they are written, and returns false for what is no JSON.
func decode(data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if decoder.UseNumber(); len(data) > 0 && decoder.Decode(&value) != nil {
		return false
	}
	return value
}

// flatten makes one plain object of a clean schema and its branches, unless it allows no object.
func flatten(schema object) (flat object, ok bool) {
	if types := typeNames(schema["type"]); len(types) > 0 && !slices.Contains(types, "object") {
		return nil, false
	}
	properties, required := object{}, texts(schema["required"])
	addProperties(properties, schema)
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		branches, _ := schema[keyword].([]any)
		counts, usable := map[string]int{}, 0
		for _, branch := range branches {
			if part, ok := flatten(branch.(object)); ok {
				addProperties(properties, part)
				for _, name := range texts(part["required"]) {
					counts[name]++
				}
				usable++
			}
		}
		if len(branches) > 0 && usable == 0 {
			return nil, false
		}
		for name, count := range counts {
			if keyword == "allOf" || count == usable {
				required = append(required, name)
			}
		}
	}
	flat = object{"type": "object", "properties": properties}
	if required = slices.DeleteFunc(union(required), func(name string) bool { return properties[name] == nil }); len(required) > 0 {
		flat["required"] = required
	}
	if further, ok := schema["additionalProperties"]; ok && further != false {
		flat["additionalProperties"] = further
	}
	return flat, true
}

// addProperties lets a property that the branches describe differently be any of those.
func addProperties(properties, schema object) {
	further, _ := schema["properties"].(object)
	for name, property := range further {
		old, _ := properties[name].(object)
		choices, _ := old["anyOf"].([]any)
		if len(old) > 1 || choices == nil {
			choices = []any{old}
		}
		switch {
		case len(old) == 0:
			properties[name] = property
		case !slices.ContainsFunc(choices, func(choice any) bool { return reflect.DeepEqual(choice, property) }):
			properties[name] = object{"anyOf": append(slices.Clip(choices), property)}
		}
	}
}

// renameArguments replaces names such as "$filter" or "ids[]", which Anthropic refuses.
func renameArguments(root object) (renamed map[string]string) {
	properties, required := root["properties"].(object), texts(root["required"])
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		legal := legalName(name, maxName)
		if legal == name || properties[legal] != nil {
			continue
		}
		if renamed == nil {
			renamed = map[string]string{}
		}
		renamed[legal], properties[legal] = name, properties[name]
		delete(properties, name)
		if i := slices.Index(required, name); i >= 0 {
			required[i], root["required"] = legal, required
		}
	}
	return renamed
}

// texts returns the strings of a list, or the one string that stands for a list.
func texts(value any) (found []string) {
	switch v := value.(type) {
	case string:
		return []string{v}
	case []string:
		return slices.Clone(v)
	case []any:
		for _, item := range v {
			if text, ok := item.(string); ok {
				found = append(found, text)
			}
		}
	}
	return found
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
