package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

// faultCase is a command that the release got wrong, with the right result.
type faultCase struct {
	Name      string
	Args      []string
	Tolerance float64
	Expect    struct {
		JSON           map[string]any
		Arrays         map[string]any
		ArraysAnyOf    []map[string]any `json:"arrays_any_of"`
		OutputContains string           `json:"output_contains"`
		OrWarning      string           `json:"or_warning"`
	}
}

// numbersIn flattens nested lists. A flag counts as 0 or 1.
func numbersIn(value any) (numbers []float64) {
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice {
		number, err := strconv.ParseFloat(strings.NewReplacer("true", "1", "false", "0").Replace(fmt.Sprint(value)), 64)
		if err != nil {
			return nil
		}
		return []float64{number}
	}
	for i := range list.Len() {
		numbers = append(numbers, numbersIn(list.Index(i).Interface())...)
	}
	return numbers
}

func (c faultCase) differences(want map[string]any, got func(name string) any) (found string) {
	for name, value := range want {
		found += cmp.Diff(numbersIn(value), numbersIn(got(name)), cmpopts.EquateApprox(0, max(c.Tolerance, 1e-5)), cmpopts.EquateNaNs())
	}
	return found
}

func (c faultCase) run(t *testing.T, device string) {
	args, output := slices.Clone(c.Args), ""
	if at := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "OUT.") }); at >= 0 {
		output = filepath.Join(t.TempDir(), args[at])
		args[at] = output
	}
	got := voxcast(t, device, args...)
	if got.status != 0 {
		t.Fatalf("got %+v", got)
	}
	if c.Expect.OrWarning != "" && regexp.MustCompile(c.Expect.OrWarning).MatchString(got.stderr) {
		return
	}
	if want := c.Expect.JSON; want != nil {
		result := got.succeeded(t)
		if diff := c.differences(want, func(key string) any { return result[key] }); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
	choices := c.Expect.ArraysAnyOf
	if c.Expect.Arrays != nil {
		choices = append(choices, c.Expect.Arrays)
	}
	if choices != nil {
		arrays, diff := readArchive(t, output), ""
		if !slices.ContainsFunc(choices, func(want map[string]any) bool {
			diff = c.differences(want, func(name string) any { return arrays[name].Data })
			return diff == ""
		}) {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
	if want := c.Expect.OutputContains; want != "" && !bytes.Contains(must(os.ReadFile(output)), []byte(want)) {
		t.Errorf("the output lacks %q", want)
	}
}

func TestTheReleasesFaultsAreGone(t *testing.T) {
	t.Chdir(sharedtest.Path(t, "faults"))
	var cases []faultCase
	check(json.Unmarshal(must(os.ReadFile("cases.json")), &cases))
	if len(cases) == 0 {
		t.Fatal("there are no cases")
	}
	eachDevice(t, func(t *testing.T, device string) {
		for _, c := range cases {
			t.Run(c.Name, func(t *testing.T) { c.run(t, device) })
		}
	})
}
