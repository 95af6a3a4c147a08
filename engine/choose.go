package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

const (
	auto       = "auto"
	everything = "all"
	cpuID      = "cpu"
)

// adapterTypes is in order of preference.
var adapterTypes = []string{"discrete", "integrated", "other", "software"}

type adapter struct {
	*wgpu.Adapter
	id, kind string
}

// adapters returns the adapters, best first, or why there are none.
func adapters() ([]adapter, error) {
	found, err := wgpu.Adapters()
	if err == nil && len(found) == 0 {
		err = errors.New("no GPU driver was found; install the GPU's Vulkan driver, or run `voxcast setup --software`")
	}
	return rank(found), err
}

func rank(found []*wgpu.Adapter) []adapter {
	var all []adapter
	for _, native := range found {
		kind := "other"
		switch native.Type {
		case wgpu.AdapterDiscrete:
			kind = "discrete"
		case wgpu.AdapterIntegrated:
			kind = "integrated"
		case wgpu.AdapterSoftware:
			kind = "software"
		}
		all = append(all, adapter{Adapter: native, kind: kind})
	}
	// DX12 compiles slowly, and without DXC it lacks subgroups, so the same GPU is better reached through Vulkan.
	lateness := map[string]int{"dx12": 1}
	slices.SortStableFunc(all, func(a, b adapter) int {
		return cmp.Or(a.drawbacks()-b.drawbacks(), lateness[a.Backend]-lateness[b.Backend])
	})
	for i := range all {
		all[i].id = fmt.Sprintf("gpu:%d", i)
	}
	return all
}

func (a adapter) drawbacks() int {
	if a.isFaulty() {
		return len(adapterTypes) + slices.Index(adapterTypes, a.kind)
	}
	return slices.Index(adapterTypes, a.kind)
}

func normalize(spec string) string {
	if spec = strings.ToLower(strings.TrimSpace(spec)); spec == "" {
		return auto
	}
	return spec
}

// isSeveral reports whether a normalized spec is "all" or a list. An adapter's name may have a comma inside.
func isSeveral(all []adapter, spec string) bool {
	isName := strings.Trim(spec, ",") == spec && len(choose(all, spec)) > 0
	return spec == everything || (strings.Contains(spec, ",") && !isName)
}

// choose returns the adapters that a normalized spec accepts, best first.
func choose(all []adapter, spec string) []adapter {
	return slices.DeleteFunc(slices.Clone(all), func(a adapter) bool { return !a.matches(spec) })
}

func (a adapter) isSoftware() bool { return a.Type == wgpu.AdapterSoftware }

func (a adapter) matches(spec string) bool {
	switch spec {
	case auto:
		return !a.isSoftware() // the cpu device is faster on the same cores
	case "gpu", a.id:
		return true
	}
	return strings.Contains(strings.ToLower(a.Name), spec)
}

func noSuchDevice(spec string, all []adapter, noGPU error) error {
	if noGPU != nil {
		return fmt.Errorf("%w: %q; there is only cpu, because %w", ErrNoDevice, spec, noGPU)
	}
	choices := []string{auto, everything, cpuID, "gpu"}
	for _, a := range all {
		choices = append(choices, fmt.Sprintf("%s (%s)", a.id, a.Name))
	}
	return fmt.Errorf("%w: %q; choose one of %s", ErrNoDevice, spec, strings.Join(choices, ", "))
}
