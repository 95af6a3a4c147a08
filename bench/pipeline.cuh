// What the CUDA baselines share: keys, CUB's pair sort on the bits in use, run lengths, scans, and the timing.
// Indices are 32 bits wide, and everything is allocated before the clock starts and kept until the process ends.
#pragma once

#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <vector>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>

#include "npy.h"

// A thread moves four elements, in 16-byte words. Device arrays are padded so that no kernel needs a tail case.
constexpr int kQuad = 4;
constexpr int kBlock = 256;

inline int quadsIn(int count) { return (count + kQuad - 1) / kQuad; }
inline int blocksFor(int threads) { return threads / kBlock + 1; }
inline uint4* asQuads(uint32_t* array) { return reinterpret_cast<uint4*>(array); }

inline void check(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}

inline void finish() {
  check(cudaGetLastError());
  check(cudaStreamSynchronize(nullptr));
}

template <typename T>
T* deviceArray(size_t count) {
  T* array;
  const size_t bytes = (count + 3 * kQuad) * sizeof(T);
  check(cudaMalloc(&array, bytes));
  check(cudaMemset(array, 0, bytes));
  return array;
}

// pinnedArray is host memory that a kernel writes without a copy.
template <typename T>
T* pinnedArray(size_t count) {
  T* array;
  check(cudaMallocHost(&array, count * sizeof(T)));
  return array;
}

// A Lattice has, for each axis, the constants kLow, kHigh, kPerUnit and kCells; and kCells for their product.
// cellKey gives that product for a point outside the range.
template <typename L>
__device__ uint32_t cellKey(float x, float y, float z) {
  const bool inside = x >= L::kLowX && x <= L::kHighX && y >= L::kLowY && y <= L::kHighY && z >= L::kLowZ && z <= L::kHighZ;
  const uint32_t i = min(uint32_t((x - L::kLowX) * L::kPerUnitX), L::kCellsX - 1);
  const uint32_t j = min(uint32_t((y - L::kLowY) * L::kPerUnitY), L::kCellsY - 1);
  const uint32_t k = min(uint32_t((z - L::kLowZ) * L::kPerUnitZ), L::kCellsZ - 1);
  return inside ? i + L::kCellsX * (j + L::kCellsY * k) : uint32_t(L::kCells);
}

template <typename L>
__device__ uint4 cellKeys(const float4* __restrict__ points, uint32_t quad) {
  const float4 a = points[3 * quad], b = points[3 * quad + 1], c = points[3 * quad + 2];
  return make_uint4(cellKey<L>(a.x, a.y, a.z), cellKey<L>(a.w, b.x, b.y), cellKey<L>(b.z, b.w, c.x), cellKey<L>(c.y, c.z, c.w));
}

template <typename L>
__device__ uint3 cellOf(uint32_t key) {
  return make_uint3(key % L::kCellsX, key / L::kCellsX % L::kCellsY, key / (L::kCellsX * L::kCellsY));
}

__device__ inline uint4 indicesOf(uint32_t quad) {
  const uint32_t first = kQuad * quad;
  return make_uint4(first, first + 1, first + 2, first + 3);
}

// Pipeline holds the arrays of every stage, and calls CUB on them.
template <typename Key, int kKeyBits>
class Pipeline {
 public:
  explicit Pipeline(int pointCount)
      : count(pointCount),
        points(reinterpret_cast<float4*>(deviceArray<float>(3 * size_t(count)))),
        keys(deviceArray<Key>(count), deviceArray<Key>(count)),
        indices(deviceArray<uint32_t>(count), deviceArray<uint32_t>(count)),
        runKeys(deviceArray<Key>(count)),
        runLengths(deviceArray<uint32_t>(count + 1)),
        runStarts(deviceArray<uint32_t>(count + 1)),
        coords(deviceArray<uint32_t>(3 * size_t(count))),
        runs(deviceArray<int>(1)) {
    // Without scratch memory, each CUB call only says how much it needs.
    scratchBytes_ = std::max({sort(), findRuns(), scan(runLengths, runStarts, count)});
    scratch_ = deviceArray<char>(scratchBytes_);
  }

  size_t sort() {
    size_t bytes = scratchBytes_;
    check(cub::DeviceRadixSort::SortPairs(scratch_, bytes, keys, indices, count, 0, kKeyBits));
    return bytes;
  }

  size_t findRuns() {
    size_t bytes = scratchBytes_;
    check(cub::DeviceRunLengthEncode::Encode(scratch_, bytes, keys.Current(), runKeys, runLengths, runs, count));
    return bytes;
  }

  // scan turns n lengths into n + 1 splits.
  size_t scan(uint32_t* lengths, uint32_t* splits, int n) {
    size_t bytes = scratchBytes_;
    check(cub::DeviceScan::ExclusiveSum(scratch_, bytes, lengths, splits, n + 1));
    return bytes;
  }

  const int count;
  float4* points;
  cub::DoubleBuffer<Key> keys;
  cub::DoubleBuffer<uint32_t> indices;
  Key* runKeys;
  uint32_t *runLengths, *runStarts, *coords;
  int* runs;

 private:
  void* scratch_ = nullptr;
  size_t scratchBytes_ = 0;
};

// Result is where a run left its outputs: three on the device, and batchSplits on the host.
struct Result {
  const uint32_t *coords, *indices, *splits, *batchSplits;
  int items;
};

// Output lives in ordinary, pageable memory, with room for the worst case of one voxel a point.
struct Output {
  explicit Output(size_t points) : coords(3 * points), indices(points), splits(points + 1) {}

  size_t voxels() const { return batchSplits.back(); }

  void download(const Result& result) {
    const auto fetch = [](std::vector<uint32_t>& to, const uint32_t* from, size_t count) {
      check(cudaMemcpy(to.data(), from, count * sizeof(uint32_t), cudaMemcpyDeviceToHost));
    };
    batchSplits.assign(result.batchSplits, result.batchSplits + result.items + 1);
    fetch(coords, result.coords, 3 * voxels());
    fetch(splits, result.splits, voxels() + 1);
    fetch(indices, result.indices, splits[voxels()]);
  }

  // The same hash as checksum in internal/diagnose/workload/check_batch.go.
  uint64_t checksum() const {
    uint64_t hash = 0xcbf29ce484222325;
    const auto add = [&hash](const std::vector<uint32_t>& values, size_t count) {
      for (size_t i = 0; i < count; i++) hash = (hash ^ values[i]) * 0x100000001b3;
    };
    add(coords, 3 * voxels());
    add(indices, splits[voxels()]);
    add(splits, voxels() + 1);
    add(batchSplits, batchSplits.size());
    return hash;
  }

  std::vector<uint32_t> coords, indices, splits, batchSplits;
};

// medianSeconds warms up and repeats by the same rule as internal/diagnose/workload/timing.go.
template <typename Work>
double medianSeconds(Work work) {
  using Clock = std::chrono::steady_clock;
  const auto since = [](Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); };
  work();
  for (const auto start = Clock::now(); since(start) < 0.2;) work();
  std::vector<double> seconds;
  for (const auto start = Clock::now(); seconds.size() < 3 || (seconds.size() < 25 && since(start) < 2);) {
    const auto before = Clock::now();
    work();
    seconds.push_back(since(before));
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2];
}

// report times run, which voxelizes what is in onDevice and returns a Result, and prints one JSON object.
template <typename Run>
void report(const std::vector<float3>& points, float4* onDevice, Run run) {
  cudaDeviceProp card;
  check(cudaGetDeviceProperties(&card, 0));
  const auto upload = [&] { check(cudaMemcpy(onDevice, points.data(), points.size() * sizeof(float3), cudaMemcpyHostToDevice)); };
  Output output(points.size());
  upload();
  const double resident = medianSeconds(run);
  const double hostToHost = medianSeconds([&] {
    upload();
    output.download(run());
  });
  std::printf(R"({"name": "CUDA", "version": "%d.%d", "device_name": "%s", "points": %zu, "voxels": %zu, "checksum": "%016)" PRIx64
              R"(", "timings": [{"name": "resident", "seconds": %.9f}, {"name": "host_to_host", "seconds": %.9f}]})" "\n",
              CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, card.name, points.size(), output.voxels(), output.checksum(), resident,
              hostToHost);
}
