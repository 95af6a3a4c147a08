package doctor

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/compute/wgpu"
)

// direct3D says which compiler DX12 gets. The slow one is a problem only if auto comes to use it.
func (e *examination) direct3D(places []wgpu.Place, listing engine.Listing) {
	e.section("DX12 (used where a GPU has no Vulkan driver)")
	for _, place := range places {
		switch {
		case place.Err == nil:
			e.factf("compiler", "DXC, from %s", place.Path)
			return
		case errors.Is(place.Err, fs.ErrNotExist):
			e.factf("not found", "%s", place.Path)
		default:
			e.factf("unusable", "%s", place.Err)
		}
	}
	e.factf("compiler", "FXC, which is part of Windows")
	if slices.ContainsFunc(listing.Devices, func(info engine.Info) bool { return info.ID == listing.Auto && info.Backend == "dx12" }) {
		e.problemf("Install the vendor's own driver, which brings Vulkan. Or put "+wgpu.DXCName+", from Microsoft's DirectX Shader Compiler 1.8.2502 or later, beside voxcast.exe.",
			"%s compiles its kernels with FXC, which takes seconds for some at every start.", listing.Auto)
	}
}
