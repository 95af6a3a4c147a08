// Package opform makes the viewer's forms of the table of operations, and a step of a form that has been filled in.
// Nothing that a client sends becomes the name of a file.
package opform

import (
	"slices"
	"strings"
	"sync"

	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// shown are the kinds of result that can be a layer.
const shown = op.Cloud | op.Mesh | op.Grid | op.Raster

const switchKind = "switch"

// Forms has one for each operation that makes a layer of a layer. It must not be changed.
var Forms = sync.OnceValue(func() (forms []wire.Form) {
	for _, operation := range op.All() {
		// One with an InputOption takes other files as its arguments.
		if form, givesLayer := formOf(operation); givesLayer && operation.InputOption == "" {
			forms = append(forms, form)
		}
	}
	return forms
})

func givesLayer(step *op.Step) bool {
	return step.Options.Gives(step.Accepts(op.Cloud|op.Mesh|op.Grid))&shown != 0
}

func formOf(operation *op.Operation) (_ wire.Form, ok bool) {
	form := wire.Form{Name: operation.Name, Summary: operation.Summary, TakesMore: operation.AddsArguments, Fields: []wire.Field{}}
	step := operation.NewStep()
	ok = givesLayer(step)
	for _, option := range step.Flags() {
		if option.Filling() == op.OnlyByPath || option.Name == "columns" {
			continue
		}
		field := fieldOf(operation, option)
		if field.Choices = choicesOf(step, option); field.Choices != nil && !ok { // Only with this option does it give a layer.
			ok, field.Required, field.Usual = true, true, true
			_ = step.Set(option.Name, field.Choices[0]) // choicesOf has tried it.
		}
		if option.Filling() != op.ByWord || field.Choices != nil {
			form.Fields = append(form.Fields, field)
		}
	}
	return form, ok
}

func fieldOf(operation *op.Operation, option op.Option) wire.Field {
	field := wire.Field{
		Name: option.Name, Help: strings.NewReplacer("{", "", "}", "").Replace(option.Help), Value: option.Value, Kind: string(option.Filling()),
		Required: option.Required || option.Name == operation.LastArgument, Repeats: option.IsList(),
	}
	synopsis := strings.FieldsFunc(operation.Usage, func(r rune) bool { return strings.ContainsRune(" []()", r) })
	field.Usual = field.Required || slices.Contains(synopsis, "--"+option.Name)
	if option.IsSwitch {
		field.Kind = switchKind
	}
	return field
}

// choicesOf leaves out those with which the result would be no layer.
func choicesOf(step *op.Step, option op.Option) (choices []string) {
	for _, word := range option.Choices() {
		if trial := step.Clone(); trial.Set(option.Name, word) == nil && givesLayer(trial) {
			choices = append(choices, word)
		}
	}
	return choices
}
