package wgpu

import (
	"errors"
	"runtime"
)

// DXCName is the file of Direct3D's newer shader compiler. The older one, FXC, is part of Windows. It is slow.
const DXCName = "dxcompiler.dll"

// InspectDXC tries each place of that file, in the order of the search. PATH is not one, since other programs put
// versions there that are too old.
func InspectDXC() (places []Place) {
	for _, path := range ownPlaces(DXCName) {
		place := Place{Path: path}
		if err := checkDXC(path); err != nil {
			place = unusable(path, err)
		}
		places = append(places, place)
	}
	return places
}

func checkDXC(path string) error {
	handle, err := openLibrary(path)
	if err != nil {
		return err
	}
	if _, err = findSymbol(handle, "DxcCreateInstance"); err != nil {
		err = errors.New(path + " is not the DirectX Shader Compiler")
	}
	return errors.Join(err, closeLibrary(handle))
}

// chooseCompiler asks for DXC only if it loads, since the runtime would otherwise drop DX12 altogether.
func (e *instanceExtras) chooseCompiler() {
	if runtime.GOOS != "windows" {
		return
	}
	for _, place := range InspectDXC() {
		if place.Err == nil {
			e.dx12ShaderCompiler, e.dxcPath = compilerDXC, view(place.Path)
			return
		}
	}
}
