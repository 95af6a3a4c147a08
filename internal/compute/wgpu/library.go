package wgpu

import (
	"debug/elf"
	"fmt"
	"os"
	"runtime"

	"github.com/ebitengine/purego"
)

// Version is the release of wgpu-native that the binding was written against.
const Version = "27.0.4.0"

// Other major versions have another ABI.
const majorVersion = 27

// c holds the library's functions once it is loaded.
var c struct {
	createInstance    func(*instanceDescriptor) uintptr
	enumerateAdapters func(uintptr, *instanceEnumerateAdapterOptions, *uintptr) uintptr
	generateReport    func(uintptr, *globalReport)

	adapterGetInfo       func(uintptr, *adapterInfo) uint32
	adapterInfoFree      func(adapterInfo)
	adapterGetLimits     func(uintptr, *limits) uint32
	adapterHasFeature    func(uintptr, Feature) bool
	adapterRequestDevice func(uintptr, *deviceDescriptor, bufferMapCallbackInfo) uint64

	deviceGetLimits func(uintptr, *limits) uint32
	deviceGetQueue  func(uintptr) uintptr
	deviceDestroy   func(uintptr)
	deviceRelease   func(uintptr)

	queueTimestampPeriod func(uintptr) float32
	queueRelease         func(uintptr)

	createBuffer      func(uintptr, *bufferDescriptor) Buffer
	bufferMapAsync    func(Buffer, MapMode, uintptr, uintptr, bufferMapCallbackInfo) uint64
	bufferMappedRange func(Buffer, uintptr, uintptr) *byte
	bufferRelease     func(Buffer)

	createShaderModule     func(uintptr, *shaderModuleDescriptor) uintptr
	createBindGroupLayout  func(uintptr, *bindGroupLayoutDescriptor) uintptr
	createPipelineLayout   func(uintptr, *pipelineLayoutDescriptor) uintptr
	createComputePipeline  func(uintptr, *computePipelineDescriptor) uintptr
	createBindGroup        func(uintptr, *bindGroupDescriptor) BindGroup
	createQuerySet         func(uintptr, *querySetDescriptor) QuerySet
	shaderModuleRelease    func(uintptr)
	bindGroupLayoutRelease func(uintptr)
	pipelineLayoutRelease  func(uintptr)
	pipelineRelease        func(uintptr)
	bindGroupRelease       func(BindGroup)
	querySetRelease        func(QuerySet)

	encoderResolve func(Encoder, QuerySet, uint32, uint32, Buffer, uint64)

	// These are called so often that they are bare addresses: a Go function would go through reflection.
	devicePoll, queueSubmit, queueWriteBuffer, bufferUnmap, commandBufferRelease              uintptr
	createEncoder, encoderBeginPass, encoderCopy, encoderClear, encoderFinish, encoderRelease uintptr
	passSetPipeline, passSetBindGroup, passDispatch, passEnd, passRelease                     uintptr
}

var symbols = map[string]any{
	"wgpuCreateInstance":                       &c.createInstance,
	"wgpuInstanceEnumerateAdapters":            &c.enumerateAdapters,
	"wgpuGenerateReport":                       &c.generateReport,
	"wgpuAdapterGetInfo":                       &c.adapterGetInfo,
	"wgpuAdapterInfoFreeMembers":               &c.adapterInfoFree,
	"wgpuAdapterGetLimits":                     &c.adapterGetLimits,
	"wgpuAdapterHasFeature":                    &c.adapterHasFeature,
	"wgpuAdapterRequestDevice":                 &c.adapterRequestDevice,
	"wgpuDeviceGetLimits":                      &c.deviceGetLimits,
	"wgpuDeviceGetQueue":                       &c.deviceGetQueue,
	"wgpuDevicePoll":                           &c.devicePoll,
	"wgpuDeviceDestroy":                        &c.deviceDestroy,
	"wgpuDeviceRelease":                        &c.deviceRelease,
	"wgpuQueueSubmitForIndex":                  &c.queueSubmit,
	"wgpuQueueWriteBuffer":                     &c.queueWriteBuffer,
	"wgpuQueueGetTimestampPeriod":              &c.queueTimestampPeriod,
	"wgpuQueueRelease":                         &c.queueRelease,
	"wgpuDeviceCreateBuffer":                   &c.createBuffer,
	"wgpuBufferMapAsync":                       &c.bufferMapAsync,
	"wgpuBufferGetMappedRange":                 &c.bufferMappedRange,
	"wgpuBufferUnmap":                          &c.bufferUnmap,
	"wgpuBufferRelease":                        &c.bufferRelease,
	"wgpuDeviceCreateShaderModule":             &c.createShaderModule,
	"wgpuDeviceCreateBindGroupLayout":          &c.createBindGroupLayout,
	"wgpuDeviceCreatePipelineLayout":           &c.createPipelineLayout,
	"wgpuDeviceCreateComputePipeline":          &c.createComputePipeline,
	"wgpuDeviceCreateBindGroup":                &c.createBindGroup,
	"wgpuDeviceCreateQuerySet":                 &c.createQuerySet,
	"wgpuShaderModuleRelease":                  &c.shaderModuleRelease,
	"wgpuBindGroupLayoutRelease":               &c.bindGroupLayoutRelease,
	"wgpuPipelineLayoutRelease":                &c.pipelineLayoutRelease,
	"wgpuComputePipelineRelease":               &c.pipelineRelease,
	"wgpuBindGroupRelease":                     &c.bindGroupRelease,
	"wgpuQuerySetRelease":                      &c.querySetRelease,
	"wgpuDeviceCreateCommandEncoder":           &c.createEncoder,
	"wgpuCommandEncoderBeginComputePass":       &c.encoderBeginPass,
	"wgpuCommandEncoderCopyBufferToBuffer":     &c.encoderCopy,
	"wgpuCommandEncoderClearBuffer":            &c.encoderClear,
	"wgpuCommandEncoderResolveQuerySet":        &c.encoderResolve,
	"wgpuCommandEncoderFinish":                 &c.encoderFinish,
	"wgpuCommandEncoderRelease":                &c.encoderRelease,
	"wgpuCommandBufferRelease":                 &c.commandBufferRelease,
	"wgpuComputePassEncoderSetPipeline":        &c.passSetPipeline,
	"wgpuComputePassEncoderSetBindGroup":       &c.passSetBindGroup,
	"wgpuComputePassEncoderDispatchWorkgroups": &c.passDispatch,
	"wgpuComputePassEncoderEnd":                &c.passEnd,
	"wgpuComputePassEncoderRelease":            &c.passRelease,
}

// CheckLibrary reports why the file at path cannot serve as the runtime.
func CheckLibrary(path string) error {
	handle, err := openChecked(path)
	if err != nil {
		return err
	}
	return closeLibrary(handle)
}

func openChecked(path string) (uintptr, error) {
	if err := checkWhole(path); err != nil {
		return 0, err
	}
	handle, err := openLibrary(path)
	if err != nil {
		return 0, err
	}
	if err := checkSymbols(handle); err != nil {
		_ = closeLibrary(handle) // the first error is the one that matters
		return 0, fmt.Errorf("%s %w", path, err)
	}
	return handle, nil
}

// checkWhole refuses a truncated library, on which Linux's loader would crash the process. A file that is not there
// is left to the loader, which may find it elsewhere.
func checkWhole(path string) error {
	if _, err := os.Stat(path); err == nil && runtime.GOOS == "linux" {
		file, err := elf.Open(path)
		if err != nil {
			return fmt.Errorf("%s is truncated or not a shared library", path)
		}
		return file.Close()
	}
	return nil
}

func checkSymbols(handle uintptr) error {
	getVersion, err := findSymbol(handle, "wgpuGetVersion")
	if err != nil {
		return fmt.Errorf("is not wgpu-native: %w", err)
	}
	version, _, _ := purego.SyscallN(getVersion)
	if major := uint32(version) >> 24; major != majorVersion {
		return fmt.Errorf("is wgpu-native %d, but version %d is needed", major, majorVersion)
	}
	for name := range symbols {
		if _, err := findSymbol(handle, name); err != nil {
			return fmt.Errorf("is incomplete: %w", err)
		}
	}
	return nil
}

func bind(handle uintptr) {
	for name, function := range symbols {
		if address, bare := function.(*uintptr); bare {
			*address, _ = findSymbol(handle, name) // checkSymbols has found it
		} else {
			purego.RegisterLibFunc(function, handle, name)
		}
	}
}

// call calls a bare address.
//
//go:uintptrescapes
func call(function uintptr, arguments ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, arguments...)
	return result
}
