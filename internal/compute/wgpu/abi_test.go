package wgpu

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

var mirrored = []any{
	stringView{}, chainedStruct{}, instanceCapabilities{}, instanceDescriptor{}, instanceExtras{},
	instanceEnumerateAdapterOptions{}, adapterInfo{}, limits{}, bufferMapCallbackInfo{}, uncapturedErrorCallbackInfo{},
	queueDescriptor{}, deviceDescriptor{}, bufferDescriptor{}, shaderSourceWGSL{}, shaderModuleDescriptor{},
	bufferBindingLayout{}, bindGroupLayoutEntry{}, bindGroupLayoutDescriptor{}, bindGroupEntry{}, bindGroupDescriptor{},
	pipelineLayoutDescriptor{}, programmableStageDescriptor{}, computePipelineDescriptor{}, computePassTimestampWrites{},
	computePassDescriptor{}, querySetDescriptor{}, registryReport{}, globalReport{},
}

var constants = map[string]any{
	"BufferUsage_MapRead": UsageMapRead, "BufferUsage_MapWrite": UsageMapWrite, "BufferUsage_CopySrc": UsageCopySrc,
	"BufferUsage_CopyDst": UsageCopyDst, "BufferUsage_Uniform": UsageUniform, "BufferUsage_Storage": UsageStorage,
	"BufferUsage_QueryResolve": UsageQueryResolve, "MapMode_Read": MapRead, "MapMode_Write": MapWrite,
	"BufferBindingType_Uniform": BindUniform, "BufferBindingType_Storage": BindStorage,
	"BufferBindingType_ReadOnlyStorage": BindReadOnly, "BufferBindingType_BindingNotUsed": 0,
	"SamplerBindingType_BindingNotUsed": 0, "TextureSampleType_BindingNotUsed": 0, "StorageTextureAccess_BindingNotUsed": 0,
	"FeatureName_TimestampQuery": FeatureTimestamps, "NativeFeature_ShaderF64": FeatureFloat64,
	"NativeFeature_Subgroup": FeatureSubgroups, "NativeFeature_SubgroupBarrier": FeatureSubgroupBarrier,
	"NativeFeature_ShaderInt64":            FeatureInt64,
	"NativeFeature_MappablePrimaryBuffers": FeatureMappableStorage,
	"AdapterType_DiscreteGPU":              AdapterDiscrete, "AdapterType_IntegratedGPU": AdapterIntegrated, "AdapterType_CPU": AdapterSoftware,
	"BackendType_D3D12": backendD3D12, "BackendType_Metal": backendMetal, "BackendType_Vulkan": backendVulkan,
	"InstanceBackend_Primary": backendsPrimary, "InstanceFlag_DiscardHalLabels": flagDiscardLabels,
	"SType_ShaderSourceWGSL": typeShaderSourceWGSL, "SType_InstanceExtras": typeInstanceExtras, "Dx12Compiler_Dxc": compilerDXC,
	"ShaderStage_Compute": stageCompute, "QueryType_Timestamp": queryTimestamp,
	"CallbackMode_AllowProcessEvents": callbackProcessEvents, "MapAsyncStatus_Success": statusSuccess,
	"RequestDeviceStatus_Success": statusSuccess, "ErrorType_OutOfMemory": errorOutOfMemory,
}

var mirroredFromVulkan = []any{
	vkApplicationInfo{}, vkInstanceCreateInfo{}, vkPhysicalDeviceProperties{}, vkMemoryHeap{},
	vkPhysicalDeviceMemoryProperties{}, vkPhysicalDeviceMemoryProperties2{}, vkPhysicalDeviceMemoryBudgetPropertiesEXT{},
}

var vulkanConstants = map[string]int{
	"VK_STRUCTURE_TYPE_APPLICATION_INFO": vkTypeApplicationInfo, "VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO": vkTypeInstanceCreateInfo,
	"VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2":          vkTypeMemoryProperties2,
	"VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT": vkTypeMemoryBudget,
	"VK_API_VERSION_1_1": vkVersion11, "VK_MEMORY_HEAP_DEVICE_LOCAL_BIT": vkHeapDeviceLocal,
}

// layoutFacts maps C expressions to the values that our struct implies for them.
func layoutFacts(facts map[string]string, cName string, goType reflect.Type) {
	facts["sizeof("+cName+")"] = fmt.Sprint(goType.Size())
	for field := range goType.Fields() {
		if field.Name == "_" {
			continue
		}
		name := strings.ToLower(field.Name[:1]) + field.Name[1:]
		facts[fmt.Sprintf("offsetof(%s, %s)", cName, name)] = fmt.Sprint(field.Offset)
		facts[fmt.Sprintf("sizeof(((%s*)0)->%s)", cName, name)] = fmt.Sprint(field.Type.Size())
	}
}

func TestDeclarationsMatchTheHeaders(t *testing.T) {
	headers := os.Getenv("VOXCAST_WGPU_HEADERS")
	if headers == "" {
		sharedtest.Missing(t, "the WebGPU headers", "VOXCAST_WGPU_HEADERS is not set; use make test")
	}
	facts := map[string]string{}
	for _, value := range mirrored {
		goType := reflect.TypeOf(value)
		layoutFacts(facts, "WGPU"+strings.ToUpper(goType.Name()[:1])+goType.Name()[1:], goType)
	}
	layoutFacts(facts, "WGPUStringView", reflect.TypeFor[libraryText]())
	layoutFacts(facts, "WGPURequestDeviceCallbackInfo", reflect.TypeFor[bufferMapCallbackInfo]())
	layoutFacts(facts, "WGPUDeviceLostCallbackInfo", reflect.TypeFor[bufferMapCallbackInfo]())
	for name, value := range constants {
		facts["WGPU"+name] = fmt.Sprint(value)
	}
	for _, value := range mirroredFromVulkan {
		goType := reflect.TypeOf(value)
		layoutFacts(facts, "V"+goType.Name()[1:], goType)
	}
	for name, value := range vulkanConstants {
		facts[name] = fmt.Sprint(value)
	}

	var probe strings.Builder
	probe.WriteString("#include <stddef.h>\n#include <stdio.h>\n#include <vulkan/vulkan_core.h>\n#include \"wgpu.h\"\nint main(void) {\n")
	for expression := range facts {
		fmt.Fprintf(&probe, "printf(\"%%s=%%llu\\n\", %q, (unsigned long long)(%s));\n", expression, expression)
	}
	probe.WriteString("}\n")
	program := filepath.Join(t.TempDir(), "probe")
	compile := exec.Command("cc", "-I", headers, "-x", "c", "-o", program, "-")
	compile.Stdin = strings.NewReader(probe.String())
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("compiling the probe: %v\n%s", err, output)
	}
	output, err := exec.Command(program).Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(output)) {
		expression, inC, _ := strings.Cut(strings.TrimSpace(line), "=")
		if facts[expression] != inC {
			t.Errorf("%s is %s in C, but %s in Go", expression, inC, facts[expression])
		}
		delete(facts, expression)
	}
	if len(facts) > 0 {
		t.Errorf("the probe left out %v", facts)
	}
}

func TestEveryDeclarationIsProbed(t *testing.T) {
	source, err := os.ReadFile("abi.go")
	if err != nil {
		t.Fatal(err)
	}
	if declared := strings.Count(string(source), " struct {\n"); declared != len(mirrored) {
		t.Errorf("abi.go declares %d structs, but %d are probed", declared, len(mirrored))
	}
}
