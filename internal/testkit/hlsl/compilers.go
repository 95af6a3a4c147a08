//go:build windows

package main

import (
	"fmt"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// object is a COM object.
type object struct{ methods *[8]uintptr }

// The places of methods in their interfaces.
const (
	release                    = 2
	blobPointer, blobSize      = 3, 4
	compilerCompile            = 3
	resultStatus, resultErrors = 3, 5
)

//go:uintptrescapes
func (o *object) call(method int, args ...uintptr) uintptr {
	result, _, _ := syscall.SyscallN(o.methods[method], append([]uintptr{uintptr(unsafe.Pointer(o))}, args...)...)
	return result
}

func (o *object) free() {
	if o != nil {
		o.call(release)
	}
}

// verdict turns an HRESULT and a blob of messages, which may be nil, into an error.
func verdict(status uintptr, messages *object) error {
	defer messages.free()
	if int32(status) >= 0 {
		return nil
	}
	var text []byte
	if messages != nil {
		text = unsafe.Slice((*byte)(unsafe.Add(nil, messages.call(blobPointer))), messages.call(blobSize))
	}
	return fmt.Errorf("status %#x\n%s", uint32(status), windows.ByteSliceToString(text))
}

func terminated(text string) *byte { return &[]byte(text + "\x00")[0] }

func compileFXC(library *windows.DLL, text, entry string) error {
	const strict = 1 << 11
	var code, messages *object
	status, _, _ := library.MustFindProc("D3DCompile").Call(uintptr(unsafe.Pointer(terminated(text))), uintptr(len(text)),
		uintptr(unsafe.Pointer(terminated("shader"))), 0, 0, uintptr(unsafe.Pointer(terminated(entry))), uintptr(unsafe.Pointer(terminated("cs_5_1"))),
		strict, 0, uintptr(unsafe.Pointer(&code)), uintptr(unsafe.Pointer(&messages)))
	code.free()
	return verdict(status, messages)
}

var (
	dxcClass, _    = windows.GUIDFromString("{73E22D93-E6CE-47F3-B5BF-F0664F39C1B0}")
	dxcCompiler, _ = windows.GUIDFromString("{228B4687-5A6A-4730-900C-9702B2203F54}")
	dxcResult, _   = windows.GUIDFromString("{58346CDA-DDE7-4497-9461-6F87AF5E0659}")
)

func compileDXC(library *windows.DLL, text, entry string) error {
	var compiler, result, messages *object
	status, _, _ := library.MustFindProc("DxcCreateInstance").Call(uintptr(unsafe.Pointer(&dxcClass)), uintptr(unsafe.Pointer(&dxcCompiler)), uintptr(unsafe.Pointer(&compiler)))
	if err := verdict(status, nil); err != nil {
		return err
	}
	defer compiler.free()
	const utf8 = 65001
	source := struct {
		text           *byte
		size, encoding uintptr
	}{terminated(text), uintptr(len(text)), utf8}
	var args []*uint16
	for _, arg := range []string{"-E", entry, "-T", "cs_6_0", "-HV", "2018", "-no-warnings", "-Ges"} {
		args = append(args, windows.StringToUTF16Ptr(arg))
	}
	status = compiler.call(compilerCompile, uintptr(unsafe.Pointer(&source)), uintptr(unsafe.Pointer(&args[0])), uintptr(len(args)), 0,
		uintptr(unsafe.Pointer(&dxcResult)), uintptr(unsafe.Pointer(&result)))
	if err := verdict(status, nil); err != nil {
		return err
	}
	defer result.free()
	result.call(resultStatus, uintptr(unsafe.Pointer(&status)))
	result.call(resultErrors, uintptr(unsafe.Pointer(&messages)))
	return verdict(status, messages)
}
