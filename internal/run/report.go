package run

import (
	"encoding/json"
	"slices"

	"github.com/voxcast/voxcast/internal/op"
)

// StepReport is what one step says of its work.
type StepReport struct {
	Name      string `json:"command"`
	op.Report `json:"-"`
}

// MarshalJSON puts the command's name before its keys.
func (r StepReport) MarshalJSON() ([]byte, error) {
	keys, err := json.Marshal(r.Keys)
	if err != nil {
		return nil, err
	}
	return slices.Concat([]byte(`{"command":"`+r.Name+`",`), keys[len("{"):]), nil
}

// ChainResult is the JSON object of several steps.
type ChainResult struct {
	op.Computed
	Steps []StepReport `json:"steps"`
}

// Keys marshals to the JSON object of the command, or of the chain.
func (o *Outcome) Keys() any {
	if len(o.Steps) == 1 {
		return o.Steps[0].Keys
	}
	return ChainResult{o.Computed, o.Steps}
}
