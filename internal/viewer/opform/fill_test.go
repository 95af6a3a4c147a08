package opform

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/shader"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

func anyLayer(int) (Input, error) { return Input{"scan", geom.NewCloud([]float32{0, 0, 0})}, nil }

// pathsIn returns the texts that options hold in a Path, or in the Path of a Data.
func pathsIn(v reflect.Value) (paths []string) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[op.Path]() {
			paths = append(paths, v.String())
		}
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			return pathsIn(v.Elem())
		}
	case reflect.Slice:
		for i := range v.Len() {
			paths = append(paths, pathsIn(v.Index(i))...)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if paths = append(paths, pathsIn(value)...); field.Name == "Path" && value.Kind() == reflect.String {
				paths = append(paths, value.String())
			}
		}
	}
	return paths
}

func TestNoOptionOfAnyOperationTakesAPath(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	if err := os.WriteFile("own.ply", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	// These are read as an expression or as the name of an attribute. A new one must be looked at before it joins them.
	freeTexts := []string{"compute name", "filter where", "raster of"}
	var taken []string
	for _, operation := range op.All() {
		var form wire.Form
		if at := slices.IndexFunc(Forms(), func(form wire.Form) bool { return form.Name == operation.Name }); at >= 0 {
			form = Forms()[at]
		}
		for _, option := range operation.NewStep().Flags() {
			for _, path := range []string{filepath.Join(folder, "own.ply"), "own.ply", " own.ply\n", "*.ply", folder, ":demo", "<scan>", "1,own.ply"} {
				f := filler{Filled{Step: operation.NewStep()}, anyLayer}
				at := slices.IndexFunc(form.Fields, func(field wire.Field) bool { return field.Name == option.Name })
				if at < 0 {
					if _, err := Fill(operation.Name, []int{1}, []wire.Setting{{Name: option.Name, Text: path}}, anyLayer); err == nil || !regexp.MustCompile("no option|not an operation").MatchString(err.Error()) {
						t.Errorf("%s --%s is not in its form, but gives %v", operation.Name, option.Name, err)
					}
					continue
				}
				if f.set(form.Fields[at], wire.Setting{Name: option.Name, Text: path}) != nil {
					continue
				}
				taken = append(taken, operation.Name+" "+option.Name)
				if named := slices.Concat(f.Step.DataFiles(), pathsIn(reflect.ValueOf(f.Step.Options)), []string{f.Step.Output}); strings.Join(named, "") != "" {
					t.Errorf("%s --%s takes %q for the files %q", operation.Name, option.Name, path, named)
				}
			}
		}
	}
	if taken = slices.Compact(taken); !slices.Equal(taken, freeTexts) {
		t.Errorf("the options that take any text are %q; want %q", taken, freeTexts)
	}
}

func TestEveryOperationThatGivesALayerHasAForm(t *testing.T) {
	for _, operation := range op.All() {
		has := slices.ContainsFunc(Forms(), func(form wire.Form) bool { return form.Name == operation.Name })
		if want := givesLayer(operation.NewStep()) && operation.Name != "carve" || operation.Name == "cast"; has != want {
			t.Errorf("%s has a form: %t", operation.Name, has)
		}
	}
}

func TestAMistakeInAFormNamesItsField(t *testing.T) {
	for _, c := range []struct {
		operation string
		setting   wire.Setting
		words     string
	}{
		{"downsample", wire.Setting{Name: "size", Text: "-1"}, "size: give a finite number above 0"},
		{"downsample", wire.Setting{Name: "size", Layer: 2}, "size: no layer can fill it"},
		{"raster", wire.Setting{Name: "fill", Text: "true"}, "raster needs size"},
		{"transform", wire.Setting{Name: "matrix", Text: "1 0 0 0"}, "matrix: give 4 rows of 4"},
		{"filter", wire.Setting{Name: "polygon", Text: "0 0 1"}, "polygon: it has 3 numbers"},
		{"align", wire.Setting{Name: "target", Text: "other.ply"}, "target: choose a layer"},
		{"distance", wire.Setting{Name: "resolution", Text: "8"}, "nothing that can be shown"},
	} {
		if _, err := Fill(c.operation, []int{1}, []wire.Setting{c.setting}, anyLayer); err == nil || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%s with %+v gives %v; want %q", c.operation, c.setting, err, c.words)
		}
	}
	_, err := Fill("compute", []int{1}, []wire.Setting{{Name: "shader", Text: "fn compute(i: u32) -> f32 {\n  while i > 0 {}\n  return 0.0;\n}"}}, anyLayer)
	if fault, ok := errors.AsType[*shader.Error](err); !ok || fault.Line != 2 || !strings.Contains(fault.Message, "no fixed bound") {
		t.Errorf("an endless loop gives %v", err)
	}
}

func FuzzTypedData(f *testing.F) {
	f.Add("1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1")
	f.Add("[[0, 0], [1e3, 0], [1, 1]]")
	f.Fuzz(func(t *testing.T, text string) {
		for _, filling := range []op.Filling{op.ByMatrix, op.ByPoses, op.ByPolygon} {
			if data, file, err := typed[filling](text); err == nil && (data.([]geom.NamedArray)[0].Validate() != nil || len(file.Lines) == 0) {
				t.Errorf("as a %s, %q gives %v and %q", filling, text, data, file.Lines)
			}
		}
	})
}
