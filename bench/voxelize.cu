// The tuned CUDA baseline for the terrain workloads: key kernel, CUB pair sort on the bits in use, run lengths, scan,
// coordinates. Everything is 32 bits wide.
//
// Usage: voxelize POINTS.npy, with a file from `voxcast bench --save-input`. Prints one JSON object.

#include "pipeline.cuh"

// These match internal/diagnose/workload/terrain.go.
struct Terrain {
  static constexpr float kLowX = 0, kLowY = 0, kLowZ = 0, kHighX = 1000, kHighY = 1000, kHighZ = 50;
  static constexpr float kPerUnitX = 2, kPerUnitY = 2, kPerUnitZ = 2;
  static constexpr uint32_t kCellsX = 2000, kCellsY = 2000, kCellsZ = 100, kCells = kCellsX * kCellsY * kCellsZ;
};

// Points outside the range get the key after the last cell's, so they sort into one final run.
constexpr uint32_t kOutside = Terrain::kCells;
constexpr int kKeyBits = 29;
static_assert(kOutside >> (kKeyBits - 1) == 1, "the sort must cover exactly the bits in use");

__global__ void makeKeys(const float4* __restrict__ points, uint4* __restrict__ keys, uint4* __restrict__ indices,
                         uint32_t quads) {
  const uint32_t quad = blockIdx.x * kBlock + threadIdx.x;
  if (quad >= quads) return;
  keys[quad] = cellKeys<Terrain>(points, quad);
  indices[quad] = indicesOf(quad);
}

__global__ void countVoxels(const uint32_t* runKeys, const int* runs, uint32_t* batchSplits) {
  batchSplits[0] = 0;
  batchSplits[1] = *runs - (runKeys[*runs - 1] == kOutside);
}

// makeCoords strides over the runs, so that it can be launched before the host knows their number.
__global__ void makeCoords(const uint4* __restrict__ runKeys, const int* __restrict__ runs, uint4* __restrict__ coords) {
  const uint32_t quads = (*runs + kQuad - 1) / kQuad;
  for (uint32_t quad = blockIdx.x * kBlock + threadIdx.x; quad < quads; quad += gridDim.x * kBlock) {
    const uint4 keys = runKeys[quad];
    const uint3 a = cellOf<Terrain>(keys.x), b = cellOf<Terrain>(keys.y), c = cellOf<Terrain>(keys.z), d = cellOf<Terrain>(keys.w);
    coords[3 * quad] = make_uint4(a.x, a.y, a.z, b.x);
    coords[3 * quad + 1] = make_uint4(b.y, b.z, c.x, c.y);
    coords[3 * quad + 2] = make_uint4(c.z, d.x, d.y, d.z);
  }
}

constexpr int kMostBlocks = 8192;
// CUB takes a scan's length from the host. Up to this many points, the scan covers the worst case instead of waiting for the
// number of voxels; beyond it, the wait overlaps makeCoords.
constexpr int kFewPoints = 1 << 22;

Result voxelize(Pipeline<uint32_t, kKeyBits>& p, uint32_t* batchSplits, cudaEvent_t counted) {
  const int blocks = blocksFor(quadsIn(p.count));
  const bool waits = p.count > kFewPoints;
  makeKeys<<<blocks, kBlock>>>(p.points, asQuads(p.keys.Current()), asQuads(p.indices.Current()), quadsIn(p.count));
  p.sort();
  p.findRuns();
  countVoxels<<<1, 1>>>(p.runKeys, p.runs, batchSplits);
  if (waits) check(cudaEventRecord(counted));
  makeCoords<<<std::min(blocks, kMostBlocks), kBlock>>>(asQuads(p.runKeys), p.runs, asQuads(p.coords));
  if (waits) check(cudaEventSynchronize(counted));
  p.scan(p.runLengths, p.runStarts, waits ? batchSplits[1] : p.count);
  finish();
  return {p.coords, p.indices.Current(), p.runStarts, batchSplits, 1};
}

int main(int argc, char** argv) {
  if (argc != 2) fail("usage: voxelize POINTS.npy");
  const auto points = readRows<float3>(argv[1]);
  Pipeline<uint32_t, kKeyBits> pipeline(points.size());
  uint32_t* batchSplits = pinnedArray<uint32_t>(2);
  cudaEvent_t counted;
  check(cudaEventCreateWithFlags(&counted, cudaEventDisableTiming));
  report(points, pipeline.points, [&] { return voxelize(pipeline, batchSplits, counted); });
}
