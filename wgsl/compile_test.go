package wgsl_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

var flagFeatures = map[string][]wgpu.Feature{"SUBGROUPS": {wgpu.FeatureSubgroups, wgpu.FeatureSubgroupBarrier}, "NATIVE_F64": {wgpu.FeatureFloat64, wgpu.FeatureInt64}}

func (v variant) bindings(segments int) []wgpu.BindingType {
	bindings := []wgpu.BindingType{wgpu.BindUniform, wgpu.BindUniform}
	for _, array := range v.Arrays {
		kind := wgpu.BindReadOnly
		if array.Writable {
			kind = wgpu.BindStorage
		}
		bindings = append(bindings, slices.Repeat([]wgpu.BindingType{kind}, segments)...)
	}
	return bindings
}

// Variants compile on a device that has only the features their flags promise, so that one cannot lean on another.
func TestEveryVariantCompilesWholeAndInSegments(t *testing.T) {
	adapters, err := wgpu.Adapters()
	usable := slices.IndexFunc(adapters, func(adapter *wgpu.Adapter) bool {
		var device *gpu.Device
		if device, err = gpu.Open(t.Context(), adapter, gpu.Options{}); err == nil {
			device.Close()
		}
		return err == nil
	})
	if usable < 0 {
		sharedtest.Missing(t, "a usable WebGPU adapter", err)
	}
	adapter, all := adapters[usable], variants(t)
	for _, flags := range deviceFlags {
		t.Run(fmt.Sprint(flags), func(t *testing.T) {
			t.Parallel()
			var features []wgpu.Feature
			for _, flag := range flags {
				features = append(features, flagFeatures[flag]...)
			}
			if slices.ContainsFunc(features, func(f wgpu.Feature) bool { return !adapter.Has(f) }) {
				t.Skipf("%s lacks these features", adapter.Name)
			}
			var faults []string
			device, err := adapter.Open(features, false, func(fault wgpu.Fault) { faults = append(faults, fault.Message) })
			if err != nil {
				t.Fatal(err)
			}
			defer device.Release()
			for _, v := range all {
				if !slices.Equal(v.flags, flags) {
					continue
				}
				for _, segments := range []int{1, 2} {
					device.NewPipeline(v.File, v.Bind(v.inSegments(segments)), v.bindings(segments)).Release()
					if len(faults) > 0 {
						t.Errorf("%v, in %d segments: %s", v, segments, faults[0])
					}
					faults = nil
				}
			}
		})
	}
}
