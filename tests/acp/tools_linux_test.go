package acp_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	"vibed/internal/scripted"
	. "vibed/internal/vibetest"
)

func TestImagesThoughtsUsageAndThePlan(t *testing.T) {
	t.Parallel()
	todos := []object{{"text": "look", "status": "completed"}, {"text": "mend", "status": "in_progress"}}
	env := Start(t, nil,
		scripted.Using(scripted.Usage{Input: 1000, Output: 10}, scripted.Call("todo", object{"todos": todos})),
		scripted.Using(scripted.Usage{Input: 1200, Cached: 900, Output: 20}, scripted.Thinking("Hm, a square.", scripted.Say("A square."))))
	env.Setenv("VIBED_CONTEXT_WINDOW", "64000")
	var picture bytes.Buffer
	Must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4))))
	encoded := base64.StdEncoding.EncodeToString(picture.Bytes())
	s := connect(env, habits{}).newThread(env.Root)
	Contains(t, s.send(text("what is it?"), object{"type": "image", "mimeType": "image/png", "data": encoded})(), `"totalTokens":2230`, `"inputTokens":1300`, `"cachedReadTokens":900`)
	Contains(t, strings.Join(env.Heard().Images(), " "), encoded)

	for _, shown := range []thread{s, connect(env, habits{}).reopen("session/load", s.id)} {
		Contains(t, shown.updates("plan"), `"content":"mend"`, `"status":"in_progress"`)
		Contains(t, shown.updates("usage_update"), `"size":64000`)
		both := shown.updates("agent_thought_chunk", "agent_message_chunk")
		if shown.chunks("agent_thought") != "Hm, a square." || strings.Index(both, "Hm") > strings.Index(both, "A square.") {
			t.Errorf("the thought should come once, before the reply:\n%s", both)
		}
	}
}

func TestTheModelsQuestions(t *testing.T) {
	t.Parallel()
	ask := scripted.Call("ask_user", object{"question": "Which colour?", "options": []string{"red", "green"}})
	env := Start(t, nil, ask, scripted.Say("Green."), ask, scripted.Say("Mauve."))
	plain := connect(env, habits{})
	done := plain.newThread(env.Root).send(text("paint"))
	Contains(t, string(plain.permission(1).Params), "Which colour?", `"name":"green"`)
	plain.choose(plain.permission(1), "option-2")
	Contains(t, done(), "end_turn")
	Contains(t, env.Heard().Results()[0], "green")

	forms := connect(env, habits{capabilities: object{"elicitation": object{"form": object{}}}})
	done = forms.newThread(env.Root).send(text("paint"))
	asked := forms.await("a form", 1, func(n news) bool { return n.Method == "elicitation/create" })
	Contains(t, string(asked.Params), "Which colour?", "red · green")
	forms.order(object{"asked": asked.Asked, "result": object{"action": "accept", "content": object{"answer": "mauve"}}})
	Contains(t, done(), "end_turn")
	Contains(t, env.Heard().Results()[0], "mauve")
}

func TestAnAcceptedPlanIsCarriedOutInTheSamePrompt(t *testing.T) {
	t.Parallel()
	env := Start(t, nil, scripted.Call("propose_plan", object{"plan": "# Make it\n\n1. Write a file."}), Write("a.txt", "made\n"), scripted.Say("Made."))
	env.Setenv("VIBED_MODE", "plan")
	zed := connect(env, habits{})
	s := zed.newThread(env.Root)
	done := s.send(text("plan it"))
	Contains(t, string(zed.permission(1).Params), "1. Write a file.", "Carry it out in mode ask", "switch_mode")
	zed.choose(zed.permission(1), "option-1")
	Contains(t, done(), "end_turn")
	env.WantFile("a.txt", "made\n")
	s.awaitUpdate("current_mode_update", `"ask"`)
}

func TestALongThreadIsReplayedWhole(t *testing.T) {
	t.Parallel()
	env := Start(t, Files{"a.txt": "a\n"})
	var want []string
	for i := range 90 {
		want = append(want, fmt.Sprint("Step ", i))
		env.Model.Play(scripted.SayAndCall(want[i], scripted.ToolCall{Name: "glob", Arguments: object{"pattern": fmt.Sprint("*", i)}}))
	}
	env.Model.Play(scripted.Say("End"))
	env.Want(0, "run", "look around")
	id := env.Attach("terminal").Await("turn.queued", 1).Session
	s := connect(env, habits{}).reopen("session/load", id)
	if said := s.chunks("agent_message"); said != strings.Join(append(want, "End"), "\n\n") {
		t.Errorf("the replay says %q", said)
	}
}
