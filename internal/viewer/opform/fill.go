package opform

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/internal/compute/shader"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// Input is a layer's data, as op.Step.Lend takes it. No two have the same label.
type Input struct {
	Label string
	Data  any
}

// Filled is a step that returns its value, with what a command needs to do the same.
type Filled struct {
	Step  *op.Step
	Flags []Flag
}

// Flag is an option with a layer, or else with a file, or else with text.
type Flag struct {
	Name, Text string
	IsSwitch   bool
	Layer      int
	File       *File
}

// File has what was typed, in the form in which a command reads it.
type File struct {
	Extension string
	Lines     []string
}

// Fill makes a step of a form, for some layers. Find gives a layer's data.
func Fill(name string, layers []int, settings []wire.Setting, find func(layer int) (Input, error)) (*Filled, error) {
	at := slices.IndexFunc(Forms(), func(form wire.Form) bool { return form.Name == name })
	if at < 0 {
		return nil, fmt.Errorf("%.40q is not an operation that the viewer can run on a layer", name)
	}
	form := Forms()[at]
	if len(layers) > 1 && !form.TakesMore {
		return nil, fmt.Errorf("%s takes one layer", name)
	}
	f := filler{Filled{Step: op.Lookup(name).NewStep()}, find}
	for _, layer := range layers {
		lent, err := f.lendLayer(layer)
		if err != nil {
			return nil, err
		}
		f.Step.Arguments = append(f.Step.Arguments, lent)
	}
	for _, setting := range settings {
		at := slices.IndexFunc(form.Fields, func(field wire.Field) bool { return field.Name == setting.Name })
		if at < 0 {
			return nil, fmt.Errorf("%s has no option %.40q in the viewer", name, setting.Name)
		}
		if err := f.set(form.Fields[at], setting); err != nil {
			return nil, err
		}
	}
	f.Step.Returns = op.Value
	return &f.Filled, f.check(form)
}

type filler struct {
	Filled
	find func(layer int) (Input, error)
}

func (f *filler) isGiven(field wire.Field) bool {
	return slices.ContainsFunc(f.Flags, func(flag Flag) bool { return flag.Name == field.Name })
}

func (f *filler) check(form wire.Form) error {
	for _, field := range form.Fields {
		if field.Required && !f.isGiven(field) {
			return fmt.Errorf("%s needs %s; fill that in", form.Name, field.Name)
		}
	}
	if !givesLayer(f.Step) {
		return fmt.Errorf("with these options, %s gives nothing that can be shown as a layer; run it as a command", form.Name)
	}
	return nil
}

func (f *filler) lendLayer(layer int) (name string, err error) {
	input, err := f.find(layer)
	if err != nil {
		return "", err
	}
	return f.Step.Lend(input.Label, input.Data), nil
}

func (f *filler) set(field wire.Field, setting wire.Setting) error {
	flag := Flag{Name: field.Name, Text: strings.TrimSpace(setting.Text), IsSwitch: field.Kind == switchKind, Layer: setting.Layer}
	text, err := f.textOf(field, setting, &flag)
	if err == nil && !field.Repeats && f.isGiven(field) {
		err = errors.New("give it once")
	} else if err == nil {
		err = f.Step.Set(field.Name, text)
	}
	if err != nil && !errors.As(err, new(*shader.Error)) {
		return fmt.Errorf("%s: %w", field.Name, err)
	}
	f.Flags = append(f.Flags, flag)
	return err
}

// textOf returns what the step is given. That is the client's own text only where the option takes no path.
func (f *filler) textOf(field wire.Field, setting wire.Setting, flag *Flag) (string, error) {
	switch filling := op.Filling(field.Kind); {
	case setting.Layer != 0 && (filling == op.ByData || filling == op.ByDataOrNumber):
		return f.lendLayer(setting.Layer)
	case setting.Layer != 0:
		return "", errors.New("no layer can fill it")
	case filling == op.ByText, filling == switchKind, filling == op.ByWord && slices.Contains(field.Choices, flag.Text):
		return flag.Text, nil
	case filling == op.ByWord:
		return "", errors.New("choose one of " + strings.Join(field.Choices, ", "))
	case filling == op.ByDataOrNumber && op.IsNumbers(flag.Text) && !strings.Contains(flag.Text, ","):
		return flag.Text, nil
	case filling == op.ByDataOrNumber:
		return "", errors.New("give a number, or choose a layer")
	case typed[filling] != nil:
		data, file, err := typed[filling](setting.Text)
		flag.File = &file
		return f.Step.Lend(field.Name, data), err
	}
	return "", errors.New("choose a layer")
}
