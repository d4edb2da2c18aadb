package event

import "fmt"

// A Todo is one item of a to-do list.
type Todo struct {
	Text   string `json:"text"`
	Status string `json:"status"`
}

// The statuses of a [Todo].
const (
	TodoPending    = "pending"
	TodoInProgress = "in_progress"
	TodoCompleted  = "completed"
)

// TodoProgress says how far a list has come, as in "1 of 3 done".
func TodoProgress(todos []Todo) string {
	if len(todos) == 0 {
		return "empty"
	}
	return fmt.Sprintf("%d of %d done", len(todos)-TodosOpen(todos), len(todos))
}

// TodosOpen counts the items that are not completed.
func TodosOpen(todos []Todo) (open int) {
	for _, todo := range todos {
		if todo.Status != TodoCompleted {
			open++
		}
	}
	return open
}

// String is the item as a line of a checklist.
func (t Todo) String() string {
	switch t.Status {
	case TodoCompleted:
		return "[x] " + t.Text
	case TodoInProgress:
		return "[>] " + t.Text
	}
	return "[ ] " + t.Text
}
