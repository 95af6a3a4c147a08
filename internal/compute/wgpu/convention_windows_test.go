package wgpu

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// copies is not a test's temporary folder, since wine keeps a library open even if it failed to load.
var copies = filepath.Join(filepath.Dir(os.Getenv("VOXCAST_STAND_IN")), "copies")

// standIn returns the library that scripts/platforms.sh builds from scripts/wine/wgpu_native.c.
func standIn(t *testing.T) []byte {
	library, err := os.ReadFile(os.Getenv("VOXCAST_STAND_IN"))
	if err != nil {
		t.Skipf("it needs the library that `make platforms` builds: %v", err)
	}
	return library
}

func place(t *testing.T, path string, content []byte) string {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestStandInThatCannotLoadIsExplained(t *testing.T) {
	library := standIn(t)
	for want, content := range map[string][]byte{
		"needs MSVCP9.dll, which this system lacks); install Microsoft's Visual C++": bytes.ReplaceAll(library, []byte("msvcrt.dll"), []byte("MSVCP9.dll")),
		"is truncated, or not a library for this processor); correct or unset it":    []byte("text"),
	} {
		t.Setenv("VOXCAST_WGPU_LIB", place(t, filepath.Join(copies, fmt.Sprint(len(content), ".dll")), content))
		if _, err := findLibrary(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// The stand-in stays loaded, so this test needs a process in which no other has loaded the runtime.
func TestStandInGetsAndGivesEachKindOfArgument(t *testing.T) {
	library := standIn(t)
	t.Setenv("VOXCAST_WGPU_LIB", os.Getenv("VOXCAST_STAND_IN"))
	t.Setenv("LocalAppData", copies)
	dxc := ownPlaces(DXCName)[1]
	for name, content := range map[string][]byte{"text": []byte("text"), "another library": bytes.ReplaceAll(library, []byte("DxcCreate"), []byte("DxcDelete"))} {
		place(t, dxc, content)
		var extras instanceExtras
		if extras.chooseCompiler(); extras.dx12ShaderCompiler != 0 {
			t.Errorf("%s was taken for DXC", name)
		}
	}
	place(t, dxc, library)
	adapters, err := Adapters()
	if err != nil || len(adapters) != 1 {
		t.Fatalf("got %v, %v", adapters, err)
	}
	adapter := adapters[0]
	if adapter.Name != "Stand-in" || adapter.Backend != "dx12" || adapter.Driver != dxc {
		t.Errorf("the adapter is %+v; want the path of DXC as its driver", adapter)
	}
	if !adapter.Has(FeatureSubgroups) || adapter.Has(FeatureFloat64) {
		t.Error("a feature, or the struct to be freed, did not arrive")
	}
	if _, err := adapter.Open([]Feature{FeatureFloat64}, true, nil); err == nil || !strings.HasSuffix(err.Error(), "no such feature") {
		t.Errorf("got %v, want the library's refusal", err)
	}

	var got []Fault
	device, err := adapter.Open(nil, true, func(fault Fault) { got = append(got, fault) })
	if err != nil {
		t.Fatal(err)
	}
	defer device.Release()
	if period := device.TimestampPeriod(); period != 52.25 {
		t.Errorf("a float came back as %v, want 52.25", period)
	}
	Buffer(1<<40).Map(MapWrite, 3<<32, 5<<32, func(ok bool, message string) { got = append(got, Fault{Message: message, Lost: !ok}) })
	Encoder(1).Copy(4, 5<<32, 2, 3<<32, 6<<32)
	Pass(7).Dispatch(Pipeline{}, 8<<32, []uint32{0, 0x100}, 1)
	device.Destroy()
	if want := []Fault{
		{Message: "map 10000000000 2 300000000 500000000"},
		{Message: "copy 1 2 300000000 4 500000000 600000000", OutOfMemory: true},
		{Message: "bind 7 0 800000000 100", OutOfMemory: true},
		{Message: "destroyed", Lost: true},
	}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
