// A stand-in for wgpu-native, compiled against its headers. It hands back what it was given, so that
// internal/compute/wgpu/convention_windows_test.go can see that arguments cross in both directions.
// The build adds an empty function for each of the others.
#include <stdio.h>
#include <string.h>
#include "wgpu.h"

#define HANDLE(type, number) ((type)(0x100000000ull * (number) + (number)))

static char said[1024];
static WGPUDeviceDescriptor device;

static WGPUStringView view(const char *text) { return (WGPUStringView){text, strlen(text)}; }

// An error is the one way back that any call has.
#define SAY(...)                                                                                              \
  do {                                                                                                        \
    WGPUDevice handle = HANDLE(WGPUDevice, 3);                                                                \
    WGPUUncapturedErrorCallbackInfo back = device.uncapturedErrorCallbackInfo;                                \
    snprintf(said, sizeof said, __VA_ARGS__);                                                                 \
    back.callback(&handle, WGPUErrorType_OutOfMemory, view(said), back.userdata1, back.userdata2);            \
  } while (0)

uint32_t wgpuGetVersion(void) { return 27u << 24; }

WGPUInstance wgpuCreateInstance(const WGPUInstanceDescriptor *descriptor) {
  const WGPUInstanceExtras *extras = (const WGPUInstanceExtras *)descriptor->nextInChain;
  if (extras->dx12ShaderCompiler == WGPUDx12Compiler_Dxc) {
    snprintf(said, sizeof said, "%.*s", (int)extras->dxcPath.length, extras->dxcPath.data);
  }
  return HANDLE(WGPUInstance, 1);
}

size_t wgpuInstanceEnumerateAdapters(WGPUInstance instance, const WGPUInstanceEnumerateAdapterOptions *options, WGPUAdapter *adapters) {
  adapters[0] = HANDLE(WGPUAdapter, 2);
  return instance == HANDLE(WGPUInstance, 1) && options->backends == WGPUInstanceBackend_Primary;
}

WGPUStatus wgpuAdapterGetInfo(WGPUAdapter adapter, WGPUAdapterInfo *info) {
  *info = (WGPUAdapterInfo){.device = view("Stand-in"), .description = view(said), .backendType = WGPUBackendType_D3D12, .deviceID = 77};
  return WGPUStatus_Success;
}

static uint32_t freed;

void wgpuAdapterInfoFreeMembers(WGPUAdapterInfo info) { freed = info.deviceID; }

WGPUBool wgpuAdapterHasFeature(WGPUAdapter adapter, WGPUFeatureName feature) {
  return freed == 77 && feature == (WGPUFeatureName)WGPUNativeFeature_Subgroup;
}

WGPUFuture wgpuAdapterRequestDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor *descriptor, WGPURequestDeviceCallbackInfo to) {
  device = *descriptor;
  if (descriptor->requiredFeatureCount > 0) {
    to.callback(WGPURequestDeviceStatus_Error, NULL, view("no such feature"), to.userdata1, to.userdata2);
  } else {
    to.callback(WGPURequestDeviceStatus_Success, HANDLE(WGPUDevice, 3), (WGPUStringView){(const char *)1, 0}, to.userdata1, to.userdata2);
  }
  return (WGPUFuture){0};
}

void wgpuDeviceDestroy(WGPUDevice handle) {
  WGPUDeviceLostCallbackInfo to = device.deviceLostCallbackInfo;
  to.callback(&handle, WGPUDeviceLostReason_Destroyed, view("destroyed"), to.userdata1, to.userdata2);
}

float wgpuQueueGetTimestampPeriod(WGPUQueue queue) { return 52.25f; }

WGPUFuture wgpuBufferMapAsync(WGPUBuffer buffer, WGPUMapMode mode, size_t offset, size_t size, WGPUBufferMapCallbackInfo to) {
  snprintf(said, sizeof said, "map %llx %llx %llx %llx", (uint64_t)buffer, mode, offset, size);
  to.callback(WGPUMapAsyncStatus_Success, view(said), to.userdata1, to.userdata2);
  return (WGPUFuture){0};
}

void wgpuCommandEncoderCopyBufferToBuffer(WGPUCommandEncoder encoder, WGPUBuffer from, uint64_t fromOffset, WGPUBuffer to, uint64_t toOffset, uint64_t size) {
  SAY("copy %llx %llx %llx %llx %llx %llx", (uint64_t)encoder, (uint64_t)from, fromOffset, (uint64_t)to, toOffset, size);
}

void wgpuComputePassEncoderSetBindGroup(WGPUComputePassEncoder pass, uint32_t index, WGPUBindGroup group, size_t count, const uint32_t *offsets) {
  SAY("bind %llx %x %llx %x", (uint64_t)pass, index, (uint64_t)group, offsets[count - 1]);
}
