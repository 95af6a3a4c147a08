package op

import (
	"reflect"
	"strings"
	"testing"
)

// A mistake in a new operation's tags would otherwise show only when a user gave the flag.
func TestEveryOptionHasHelpAndCanBeSet(t *testing.T) {
	for _, operation := range All() {
		if operation.Summary == "" || !strings.Contains(operation.Example, "voxcast "+operation.Name) || operation.Takes == 0 {
			t.Errorf("%s lacks a summary, an example or the kinds that it takes", operation.Name)
		}
		for _, option := range operation.NewStep().Flags() {
			if option.Help == "" || (option.Value == "") != option.IsSwitch {
				t.Errorf("%s --%s has the help %q, which must name its value in braces unless it is a switch", operation.Name, option.Name, option.Help)
			}
			if err := operation.NewStep().Set(option.Name, "1"); err != nil && !strings.HasPrefix(err.Error(), "give ") {
				t.Errorf("%s --%s: %v; want it set, or to be told what to give", operation.Name, option.Name, err)
			}
		}
	}
}

func TestAStepLeavesTheDefaultsAlone(t *testing.T) {
	for _, operation := range All() {
		before := operation.NewStep().Options
		step := operation.NewStep()
		for _, option := range step.Flags() {
			for _, text := range append(option.Words, "7", "1,2,3") {
				_ = step.Set(option.Name, text) // One of them suits most options.
			}
		}
		if !reflect.DeepEqual(operation.Defaults, before) {
			t.Errorf("setting the options of %s changed its defaults to %+v", operation.Name, operation.Defaults)
		}
	}
}

func FuzzOptions(f *testing.F) {
	for _, text := range []string{"", "0.5", "1,2,3", "640x480", "#ffffff", "inf", "0,0,0,1,1,1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, operation := range All() {
			for _, option := range operation.NewStep().Flags() {
				step := operation.NewStep()
				if step.Set(option.Name, text) == nil && step.Words()[1] != "--"+option.Name+"="+text {
					t.Errorf("%s --%s %q is remembered as %q", operation.Name, option.Name, text, step.Words())
				}
			}
		}
	})
}
