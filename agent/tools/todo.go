package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"vibed/internal/event"
	"vibed/internal/model"
	"vibed/internal/printable"
)

const (
	maxTodos    = 50
	longestTodo = 300
)

// The Todo tool replaces the session's to-do list through set.
func Todo(set func([]event.Todo)) Tool {
	return Tool{
		Tool: model.Tool{
			Name:        "todo",
			Description: "Show the user a to-do list, for work of three or more parts. Send the whole list whenever it changes.",
			Parameters: json.RawMessage(`{"type":"object","properties":{"todos":{"type":"array","items":{"type":"object","properties":{` +
				`"text":{"type":"string"},"status":{"type":"string","enum":["pending","in_progress","completed"]}}}}},"required":["todos"]}`),
		},
		Prepare: func(raw json.RawMessage) (Action, error) {
			todos, err := parseTodos(raw)
			run := func(context.Context, func(string)) (Result, error) {
				set(todos)
				return Result{Output: "Noted."}, nil
			}
			return Action{Summary: "to-do list: " + event.TodoProgress(todos), Judge: always, Run: run}, err
		},
	}
}

func parseTodos(raw json.RawMessage) (todos []event.Todo, err error) {
	a := parseArguments(raw)
	names := []string{"todos", "items", "tasks", "plan"}
	if _, ok := a.find(names); !ok {
		a.fail("the argument todos is missing")
	}
	items := a.list(names...)
	if len(items) > maxTodos {
		a.fail("the list has %d items, and the limit is %d", len(items), maxTodos)
	}
	if a.err != nil {
		return nil, a.err
	}
	for i, raw := range items {
		item := parseItem(raw)
		text := printable.Prose(printable.Cut(item.text("text", "content", "title", "task", "step", "description"), longestTodo))
		if text == "" {
			item.fail("it has no text")
		}
		status := item.todoStatus()
		if item.err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, item.err)
		}
		todos = append(todos, event.Todo{Text: text, Status: status})
	}
	return todos, nil
}

func (a *arguments) todoStatus() string {
	status := a.text("status", "state")
	switch foldName(strings.NewReplacer(" ", "", "-", "").Replace(cmp.Or(status, "pending"))) {
	case "pending", "todo", "open", "notstarted":
		return event.TodoPending
	case "inprogress", "doing", "active", "started":
		return event.TodoInProgress
	case "completed", "complete", "done", "finished":
		return event.TodoCompleted
	}
	a.fail("the status %.40q is not one of pending, in_progress, completed; leave out what you no longer mean to do", status)
	return ""
}
