package agent

// A slip is a way of getting nowhere. The first of a kind is corrected, and the second ends the turn.
type slip struct {
	kind   slipKind
	notice string // for the user
	told   string // to the model, if anything
	reason string // for the turn's end
}

type slipKind int

const (
	blankReply slipKind = iota
	brokenCall
	shownChange
	endlessReply
	circling
	slipKinds
)

func blankSlip() *slip {
	return &slip{blankReply, "The model's reply was blank; asking once more.", "", "the model's reply was blank twice in a row"}
}

func brokenSlip() *slip {
	return &slip{
		brokenCall, "The model wrote a call that cannot be read; asking once more.",
		"Your tool call was cut off or is not valid JSON, so nothing ran. Send it again, whole, and smaller if it was long.",
		"the model wrote a call that cannot be read, twice in a row",
	}
}

func shownSlip() *slip {
	return &slip{
		kind: shownChange, notice: "The model spoke of a change without making it; asking whether it meant to.",
		told: "That was only text, and changed no file. If the task needs the change, reply with just the edit or write_file call. " +
			"If not, sum up your answer.",
	}
}

func endlessSlip() *slip {
	return &slip{
		endlessReply, "The model's reply repeated itself without end, and was stopped.",
		"Your reply kept repeating itself and was stopped. Take the next step, or give a short answer.",
		"the model's reply repeated itself without end, again after a warning",
	}
}
