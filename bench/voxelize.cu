// The tuned CUDA baseline for the terrain workloads: key kernel, CUB pair sort on the bits in use, run lengths, scan,
// coordinates. Everything is 32 bits wide and allocated before the clock starts.
//
// Usage: voxelize POINTS.npy, with a file from `voxcast bench --save-input`. Prints one JSON object.

#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>

namespace {

// The terrain's range starts at the origin; these match internal/workload/terrain.go.
constexpr float kVoxelsPerUnit = 2;
constexpr uint32_t kCellsX = 2000, kCellsY = 2000, kCellsZ = 100;

// Points outside the range get the key after the last cell's, so they sort into one final run.
constexpr uint32_t kOutside = kCellsX * kCellsY * kCellsZ;
constexpr int kKeyBits = 29;
static_assert(kOutside >> (kKeyBits - 1) == 1, "the sort must cover exactly the bits in use");

// A thread moves four elements, in 16-byte words. Device arrays are padded so that no kernel needs a tail case.
constexpr int kQuad = 4;
constexpr int kBlock = 256;

[[noreturn]] void fail(const std::string& message) {
  std::fprintf(stderr, "voxelize: %s\n", message.c_str());
  std::exit(1);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}

int quadsIn(int count) { return (count + kQuad - 1) / kQuad; }
int blocksFor(int quads) { return quads / kBlock + 1; }

__device__ uint32_t keyOf(float x, float y, float z) {
  x *= kVoxelsPerUnit, y *= kVoxelsPerUnit, z *= kVoxelsPerUnit;
  const bool inside = x >= 0 && x <= kCellsX && y >= 0 && y <= kCellsY && z >= 0 && z <= kCellsZ;
  const uint32_t i = min(uint32_t(x), kCellsX - 1), j = min(uint32_t(y), kCellsY - 1), k = min(uint32_t(z), kCellsZ - 1);
  return inside ? i + kCellsX * (j + kCellsY * k) : kOutside;
}

__global__ void makeKeys(const float4* __restrict__ points, uint4* __restrict__ keys, uint4* __restrict__ indices,
                         uint32_t quads) {
  const uint32_t quad = blockIdx.x * kBlock + threadIdx.x;
  if (quad >= quads) return;
  const float4 a = points[3 * quad], b = points[3 * quad + 1], c = points[3 * quad + 2];
  keys[quad] = make_uint4(keyOf(a.x, a.y, a.z), keyOf(a.w, b.x, b.y), keyOf(b.z, b.w, c.x), keyOf(c.y, c.z, c.w));
  const uint32_t first = kQuad * quad;
  indices[quad] = make_uint4(first, first + 1, first + 2, first + 3);
}

__global__ void countVoxels(const uint32_t* runKeys, const int* runs, int* voxels) {
  *voxels = *runs - (runKeys[*runs - 1] == kOutside);
}

__device__ uint3 cellOf(uint32_t key) {
  return make_uint3(key % kCellsX, key / kCellsX % kCellsY, key / (kCellsX * kCellsY));
}

__global__ void makeCoords(const uint4* __restrict__ runKeys, uint4* __restrict__ coords, uint32_t quads) {
  const uint32_t quad = blockIdx.x * kBlock + threadIdx.x;
  if (quad >= quads) return;
  const uint4 keys = runKeys[quad];
  const uint3 a = cellOf(keys.x), b = cellOf(keys.y), c = cellOf(keys.z), d = cellOf(keys.w);
  coords[3 * quad] = make_uint4(a.x, a.y, a.z, b.x);
  coords[3 * quad + 1] = make_uint4(b.y, b.z, c.x, c.y);
  coords[3 * quad + 2] = make_uint4(c.z, d.x, d.y, d.z);
}

template <typename T>
T* deviceArray(size_t count) {
  T* array;
  const size_t bytes = (count + 3 * kQuad) * sizeof(T);
  check(cudaMalloc(&array, bytes));
  check(cudaMemset(array, 0, bytes));
  return array;
}

// Output lives in ordinary, pageable memory, with room for the worst case of one voxel a point.
struct Output {
  explicit Output(size_t points) : coords(3 * points), indices(points), splits(points + 1) {}

  // The same hash as checksum in internal/workload/check_batch.go.
  uint64_t checksum() const {
    uint64_t hash = 0xcbf29ce484222325;
    const auto add = [&hash](const uint32_t* values, size_t count) {
      for (size_t i = 0; i < count; i++) hash = (hash ^ values[i]) * 0x100000001b3;
    };
    const uint32_t batchSplits[] = {0, uint32_t(voxels)};
    add(coords.data(), 3 * voxels);
    add(indices.data(), splits[voxels]);
    add(splits.data(), voxels + 1);
    add(batchSplits, 2);
    return hash;
  }

  size_t voxels = 0;
  std::vector<uint32_t> coords, indices, splits;
};

// Voxelizer keeps its memory until the process ends.
class Voxelizer {
 public:
  explicit Voxelizer(int count)
      : count_(count),
        points_(deviceArray<float>(3 * size_t(count))),
        keys_(deviceArray<uint32_t>(count), deviceArray<uint32_t>(count)),
        indices_(deviceArray<uint32_t>(count), deviceArray<uint32_t>(count)),
        runKeys_(deviceArray<uint32_t>(count)),
        lengths_(deviceArray<uint32_t>(count + 1)),
        splits_(deviceArray<uint32_t>(count + 1)),
        coords_(deviceArray<uint32_t>(3 * size_t(count))),
        runs_(deviceArray<int>(1)) {
    check(cudaMallocHost(&voxels_, sizeof(int)));
    // Without scratch memory, each CUB call only says how much it needs.
    scratchBytes_ = std::max({sort(), findRuns(), scan(count)});
    scratch_ = deviceArray<char>(scratchBytes_);
  }

  void upload(const std::vector<float>& points) {
    check(cudaMemcpy(points_, points.data(), points.size() * sizeof(float), cudaMemcpyHostToDevice));
  }

  void run() {
    makeKeys<<<blocksFor(quadsIn(count_)), kBlock>>>(reinterpret_cast<float4*>(points_), asQuads(keys_.Current()),
                                                     asQuads(indices_.Current()), quadsIn(count_));
    sort();
    findRuns();
    countVoxels<<<1, 1>>>(runKeys_, runs_, voxels_);
    check(cudaStreamSynchronize(nullptr));
    const int voxels = *voxels_;
    makeCoords<<<blocksFor(quadsIn(voxels)), kBlock>>>(asQuads(runKeys_), asQuads(coords_), quadsIn(voxels));
    scan(voxels);
    check(cudaGetLastError());
    check(cudaStreamSynchronize(nullptr));
  }

  void download(Output& output) {
    const auto fetch = [](std::vector<uint32_t>& to, const uint32_t* from, size_t count) {
      check(cudaMemcpy(to.data(), from, count * sizeof(uint32_t), cudaMemcpyDeviceToHost));
    };
    output.voxels = *voxels_;
    fetch(output.coords, coords_, 3 * output.voxels);
    fetch(output.splits, splits_, output.voxels + 1);
    fetch(output.indices, indices_.Current(), output.splits[output.voxels]);
  }

 private:
  static uint4* asQuads(uint32_t* array) { return reinterpret_cast<uint4*>(array); }

  size_t sort() {
    size_t bytes = scratchBytes_;
    check(cub::DeviceRadixSort::SortPairs(scratch_, bytes, keys_, indices_, count_, 0, kKeyBits));
    return bytes;
  }

  size_t findRuns() {
    size_t bytes = scratchBytes_;
    check(cub::DeviceRunLengthEncode::Encode(scratch_, bytes, keys_.Current(), runKeys_, lengths_, runs_, count_));
    return bytes;
  }

  size_t scan(int voxels) {
    size_t bytes = scratchBytes_;
    check(cub::DeviceScan::ExclusiveSum(scratch_, bytes, lengths_, splits_, voxels + 1));
    return bytes;
  }

  int count_;
  float* points_;
  cub::DoubleBuffer<uint32_t> keys_, indices_;
  uint32_t *runKeys_, *lengths_, *splits_, *coords_;
  int* runs_;
  int* voxels_ = nullptr;  // pinned, so that a kernel writes it without a copy
  void* scratch_ = nullptr;
  size_t scratchBytes_ = 0;
};

std::vector<float> readPoints(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string header;
  if (!std::getline(file.ignore(10), header)) fail(path + ": cannot read it");
  const size_t shape = header.find('(');
  int rows = 0, columns = 0;
  if (header.find("'<f4'") == std::string::npos || header.find("False") == std::string::npos ||
      shape == std::string::npos || std::sscanf(&header[shape], "(%d,%d", &rows, &columns) != 2 || rows < 1 || columns != 3) {
    fail(path + ": not float32 points [N,3]; write it with voxcast bench --save-input");
  }
  std::vector<float> points(3 * size_t(rows));
  if (!file.read(reinterpret_cast<char*>(points.data()), points.size() * sizeof(float))) fail(path + ": truncated");
  return points;
}

// medianSeconds warms up and repeats by the same rule as internal/workload/timing.go.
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

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) fail("usage: voxelize POINTS.npy");
  const std::vector<float> points = readPoints(argv[1]);
  const int count = points.size() / 3;
  cudaDeviceProp card;
  check(cudaGetDeviceProperties(&card, 0));

  Voxelizer voxelizer(count);
  Output output(count);
  voxelizer.upload(points);
  const double resident = medianSeconds([&] { voxelizer.run(); });
  const double hostToHost = medianSeconds([&] {
    voxelizer.upload(points);
    voxelizer.run();
    voxelizer.download(output);
  });
  std::printf("{\"device_name\": \"%s\", \"points\": %d, \"voxels\": %zu, \"checksum\": \"%016" PRIx64
              "\", \"timings\": [{\"name\": \"resident\", \"seconds\": %.9f}, {\"name\": \"host_to_host\", \"seconds\": %.9f}]}\n",
              card.name, count, output.voxels, output.checksum(), resident, hostToHost);
}
