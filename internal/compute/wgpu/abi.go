// Package wgpu finds and loads wgpu-native, and is the only code that touches its C API.
//
// The wrappers are thin, and misuse can abort the process: internal/compute/gpu holds the guards, and nothing else may
// create work. Only calls that version 27 implements are bound.
package wgpu

// This file mirrors the C declarations that we use. abi_test.go compares every size, offset and value with the
// headers, by name: type limits is WGPULimits, and its field maxBindGroups has that name in C too.

// BufferUsage says what a buffer may be used for.
type BufferUsage uint64

// The usages that the engine needs.
const (
	UsageMapRead      BufferUsage = 0x1
	UsageMapWrite     BufferUsage = 0x2
	UsageCopySrc      BufferUsage = 0x4
	UsageCopyDst      BufferUsage = 0x8
	UsageUniform      BufferUsage = 0x40
	UsageStorage      BufferUsage = 0x80
	UsageQueryResolve BufferUsage = 0x200
)

// MapMode says whether a mapped buffer is read or written.
type MapMode uint64

// The ways to map a buffer.
const (
	MapRead  MapMode = 1
	MapWrite MapMode = 2
)

// BindingType says how a shader sees a buffer.
type BindingType uint32

// The kinds of buffer binding.
const (
	BindUniform  BindingType = 2
	BindStorage  BindingType = 3
	BindReadOnly BindingType = 4
)

// Feature is an optional ability of an adapter.
type Feature uint32

// The features that the engine can use.
const (
	FeatureTimestamps Feature = 0x3
	// FeatureMappableStorage lets a buffer that kernels use be mapped too.
	FeatureMappableStorage Feature = 0x3000E
	FeatureFloat64         Feature = 0x3001D
	FeatureSubgroups       Feature = 0x30021
	FeatureSubgroupBarrier Feature = 0x30023
	FeatureInt64           Feature = 0x30026
)

// AdapterType is the kind of hardware behind an adapter.
type AdapterType uint32

// The kinds of adapter that the runtime can tell apart.
const (
	AdapterDiscrete   AdapterType = 1
	AdapterIntegrated AdapterType = 2
	AdapterSoftware   AdapterType = 3
)

const (
	backendD3D12          = 4
	backendMetal          = 5
	backendVulkan         = 6
	backendsPrimary       = 0x2D
	compilerDXC           = 2
	flagDiscardLabels     = 0x4
	typeShaderSourceWGSL  = 2
	typeInstanceExtras    = 0x30006
	stageCompute          = 4
	queryTimestamp        = 2
	callbackProcessEvents = 2
	statusSuccess         = 1
	errorOutOfMemory      = 3
)

type stringView struct {
	data   *byte
	length uintptr
}

type chainedStruct struct {
	next  uintptr
	sType uint32
}

type instanceCapabilities struct {
	nextInChain          uintptr
	timedWaitAnyEnable   uint32
	timedWaitAnyMaxCount uintptr
}

type instanceDescriptor struct {
	nextInChain *instanceExtras
	features    instanceCapabilities
}

type instanceExtras struct {
	chain                   chainedStruct
	backends                uint64
	flags                   uint64
	dx12ShaderCompiler      uint32
	gles3MinorVersion       uint32
	glFenceBehaviour        uint32
	dxcPath                 stringView
	dxcMaxShaderModel       uint32
	dx12PresentationSystem  uint32
	budgetForDeviceCreation uintptr
	budgetForDeviceLoss     uintptr
}

type instanceEnumerateAdapterOptions struct {
	nextInChain uintptr
	backends    uint64
}

type adapterInfo struct {
	nextInChain  uintptr
	vendor       libraryText
	architecture libraryText
	device       libraryText
	description  libraryText
	backendType  uint32
	adapterType  AdapterType
	vendorID     uint32
	deviceID     uint32
}

type limits struct {
	nextInChain                       uintptr
	_                                 [11]uint32
	maxStorageBuffersPerShaderStage   uint32
	_                                 [2]uint32
	_                                 uint64
	maxStorageBufferBindingSize       uint64
	minUniformBufferOffsetAlignment   uint32
	_                                 [2]uint32
	maxBufferSize                     uint64
	_                                 [5]uint32
	maxComputeWorkgroupStorageSize    uint32
	maxComputeInvocationsPerWorkgroup uint32
	maxComputeWorkgroupSizeX          uint32
	_                                 [2]uint32
	maxComputeWorkgroupsPerDimension  uint32
}

// bufferMapCallbackInfo also has the layout of the request-device and device-lost callback records.
type bufferMapCallbackInfo struct {
	nextInChain uintptr
	mode        uint32
	_           uint32
	callback    uintptr
	userdata1   uintptr
	userdata2   uintptr
}

type uncapturedErrorCallbackInfo struct {
	nextInChain uintptr
	callback    uintptr
	userdata1   uintptr
	userdata2   uintptr
}

type queueDescriptor struct {
	nextInChain uintptr
	label       stringView
}

type deviceDescriptor struct {
	nextInChain                 uintptr
	label                       stringView
	requiredFeatureCount        uintptr
	requiredFeatures            *Feature
	requiredLimits              *limits
	defaultQueue                queueDescriptor
	deviceLostCallbackInfo      bufferMapCallbackInfo
	uncapturedErrorCallbackInfo uncapturedErrorCallbackInfo
}

type bufferDescriptor struct {
	nextInChain      uintptr
	label            stringView
	usage            BufferUsage
	size             uint64
	mappedAtCreation uint32
}

type shaderSourceWGSL struct {
	chain chainedStruct
	code  stringView
}

type shaderModuleDescriptor struct {
	nextInChain *shaderSourceWGSL
	label       stringView
}

type bufferBindingLayout struct {
	nextInChain      uintptr
	Type             BindingType
	hasDynamicOffset uint32
	minBindingSize   uint64
}

type bindGroupLayoutEntry struct {
	nextInChain uintptr
	binding     uint32
	visibility  uint64
	buffer      bufferBindingLayout
	_           [8]uint64 // sampler and texture layouts; zero means unused
}

type bindGroupLayoutDescriptor struct {
	nextInChain uintptr
	label       stringView
	entryCount  uintptr
	entries     *bindGroupLayoutEntry
}

type bindGroupEntry struct {
	nextInChain uintptr
	binding     uint32
	buffer      Buffer
	offset      uint64
	size        uint64
	_           [2]uintptr
}

type bindGroupDescriptor struct {
	nextInChain uintptr
	label       stringView
	layout      uintptr
	entryCount  uintptr
	entries     *bindGroupEntry
}

type pipelineLayoutDescriptor struct {
	nextInChain          uintptr
	label                stringView
	bindGroupLayoutCount uintptr
	bindGroupLayouts     *uintptr
}

type programmableStageDescriptor struct {
	nextInChain   uintptr
	module        uintptr
	entryPoint    stringView
	constantCount uintptr
	constants     uintptr
}

type computePipelineDescriptor struct {
	nextInChain uintptr
	label       stringView
	layout      uintptr
	compute     programmableStageDescriptor
}

type computePassTimestampWrites struct {
	querySet                  QuerySet
	beginningOfPassWriteIndex uint32
	endOfPassWriteIndex       uint32
}

type computePassDescriptor struct {
	nextInChain     uintptr
	label           stringView
	timestampWrites *computePassTimestampWrites
}

type querySetDescriptor struct {
	nextInChain uintptr
	label       stringView
	Type        uint32
	count       uint32
}

type registryReport struct {
	_               uintptr
	numKeptFromUser uintptr
	_               [2]uintptr
}

type globalReport struct {
	surfaces registryReport
	hub      [17]registryReport
}
