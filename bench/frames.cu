// The tuned CUDA baseline for the frames workload: voxelize.cu's pipeline with the item in a 33-bit key, and both caps.
// Each kernel has a row of blocks for each item, so that no thread searches for its item.
//
// Usage: frames FOLDER, with the arrays of frames.npz from `voxcast bench --save-input`. Prints one JSON object.

#include "pipeline.cuh"

// These match internal/diagnose/workload/frames.go.
struct Street {
  static constexpr float kLowX = 0, kLowY = -40, kLowZ = -3, kHighX = 70.4f, kHighY = 40, kHighZ = 1;
  static constexpr float kPerUnitX = 1 / 0.05f, kPerUnitY = 1 / 0.05f, kPerUnitZ = 1 / 0.1f;
  static constexpr uint32_t kCellsX = 1408, kCellsY = 1600, kCellsZ = 40, kCells = kCellsX * kCellsY * kCellsZ;
};
constexpr uint32_t kItems = 64, kMaxPoints = 5, kMaxVoxels = 40000;

using Key = unsigned long long;

// Points outside the range get the key after the last item's, so they sort into one final run.
constexpr Key kOutside = Key(kItems) * Street::kCells;
constexpr int kKeyBits = 33;
static_assert(kOutside >> (kKeyBits - 1) == 1, "the sort must cover exactly the bits in use");

// Splits says where each item starts. It is small enough to be a kernel's argument.
struct Splits {
  uint32_t at[kItems + 1];
};

__global__ void makeKeys(const float4* __restrict__ points, ulonglong2* __restrict__ keys, uint4* __restrict__ indices,
                         const Splits quads) {
  const uint32_t item = blockIdx.y, quad = quads.at[item] + blockIdx.x * kBlock + threadIdx.x;
  if (quad >= quads.at[item + 1]) return;
  const auto keyOf = [item](uint32_t cell) { return cell == Street::kCells ? Key(kOutside) : Key(item) * Street::kCells + cell; };
  const uint4 cells = cellKeys<Street>(points, quad);
  keys[2 * quad] = make_ulonglong2(keyOf(cells.x), keyOf(cells.y));
  keys[2 * quad + 1] = make_ulonglong2(keyOf(cells.z), keyOf(cells.w));
  indices[quad] = indicesOf(quad);
}

// findItems finds each item's first run. The item after the last is the points outside.
__global__ void findItems(const Key* __restrict__ runKeys, const int* __restrict__ runs, Splits* firstRuns) {
  const Key firstKey = Key(threadIdx.x) * Street::kCells;
  uint32_t low = 0, high = *runs;
  while (low < high) {
    const uint32_t middle = (low + high) / 2;
    if (runKeys[middle] < firstKey) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  firstRuns->at[threadIdx.x] = low;
}

__global__ void keepVoxels(const Key* __restrict__ runKeys, const uint32_t* __restrict__ runLengths, uint3* __restrict__ coords,
                           uint32_t* __restrict__ lengths, const Splits firstRuns, const Splits kept) {
  const uint32_t item = blockIdx.y, rank = blockIdx.x * kBlock + threadIdx.x;
  const uint32_t voxel = kept.at[item] + rank, run = firstRuns.at[item] + rank;
  if (voxel >= kept.at[item + 1]) return;
  coords[voxel] = cellOf<Street>(uint32_t(runKeys[run] - Key(item) * Street::kCells));
  lengths[voxel] = min(runLengths[run], kMaxPoints);
}

__global__ void keepPoints(const uint32_t* __restrict__ order, const uint32_t* __restrict__ runStarts, const uint32_t* __restrict__ splits,
                           uint32_t* __restrict__ indices, const Splits firstRuns, const Splits kept) {
  const uint32_t item = blockIdx.y, rank = blockIdx.x * kBlock + threadIdx.x, voxel = kept.at[item] + rank;
  if (voxel >= kept.at[item + 1]) return;
  const uint32_t from = runStarts[firstRuns.at[item] + rank], to = splits[voxel], length = splits[voxel + 1] - to;
#pragma unroll
  for (uint32_t i = 0; i < kMaxPoints; i++) {
    if (i < length) indices[to + i] = order[from + i];
  }
}

class Voxelizer {
 public:
  explicit Voxelizer(const std::vector<int64_t>& rowSplits)
      : p_(rowSplits.back()), lengths_(deviceArray<uint32_t>(p_.count + 1)), splits_(deviceArray<uint32_t>(p_.count + 1)) {
    for (uint32_t item = 1; item <= kItems; item++) {
      if (rowSplits[item] % kQuad != 0) fail("each item must have a multiple of 4 points");
      quads_.at[item] = rowSplits[item] / kQuad;
      mostQuads_ = std::max(mostQuads_, quads_.at[item] - quads_.at[item - 1]);
    }
  }

  float4* points() const { return p_.points; }

  Result run() {
    makeKeys<<<dim3(blocksFor(mostQuads_), kItems), kBlock>>>(p_.points, reinterpret_cast<ulonglong2*>(p_.keys.Current()),
                                                              asQuads(p_.indices.Current()), quads_);
    p_.sort();
    p_.findRuns();
    findItems<<<1, kItems + 1>>>(p_.runKeys, p_.runs, firstRuns_);
    finish();

    const Splits firstRuns = *firstRuns_;
    uint32_t mostVoxels = 0;
    for (uint32_t item = 0; item < kItems; item++) {
      const uint32_t voxels = std::min(firstRuns.at[item + 1] - firstRuns.at[item], kMaxVoxels);
      kept_.at[item + 1] = kept_.at[item] + voxels;
      mostVoxels = std::max(mostVoxels, voxels);
    }
    const dim3 blocks(blocksFor(mostVoxels), kItems);
    keepVoxels<<<blocks, kBlock>>>(p_.runKeys, p_.runLengths, reinterpret_cast<uint3*>(p_.coords), lengths_, firstRuns, kept_);
    p_.scan(p_.runLengths, p_.runStarts, firstRuns.at[kItems]);
    p_.scan(lengths_, splits_, kept_.at[kItems]);
    keepPoints<<<blocks, kBlock>>>(p_.indices.Current(), p_.runStarts, splits_, p_.indices.Alternate(), firstRuns, kept_);
    finish();
    return {p_.coords, p_.indices.Alternate(), splits_, kept_.at, kItems};
  }

 private:
  Pipeline<Key, kKeyBits> p_;
  uint32_t *lengths_, *splits_;
  Splits quads_{}, kept_{};
  Splits* firstRuns_ = pinnedArray<Splits>(1);
  uint32_t mostQuads_ = 0;
};

int main(int argc, char** argv) {
  if (argc != 2) fail("usage: frames FOLDER");
  const std::string folder = std::string(argv[1]) + "/";
  const auto points = readRows<float3>(folder + "points.npy");
  const auto rowSplits = readRows<int64_t>(folder + "row_splits.npy");
  if (rowSplits.size() != kItems + 1 || rowSplits.back() != int64_t(points.size())) fail(folder + " does not hold the 64 frames");
  Voxelizer voxelizer(rowSplits);
  report(points, voxelizer.points(), [&] { return voxelizer.run(); });
}
