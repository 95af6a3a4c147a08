// The OctoMap baseline for the occupancy workload: insertPointCloud with its defaults, on one thread as the library
// is packaged. Inner nodes are left stale, which is its faster mode, and the points are in the world before the clock starts.
//
// Usage: octomap FOLDER, with the arrays of the occupancy.npz that `voxcast bench --save-input` writes, and those that
// `voxcast occupancy` makes of them. Prints one JSON object, which says how far the two maps differ.

#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>

#include <octomap/octomap.h>

#include "npy.h"

namespace {

using Pose = std::array<std::array<double, 4>, 3>;
using Cell = std::array<int32_t, 3>;

octomap::Pointcloud inWorld(const std::string& path, const Pose& pose) {
  octomap::Pointcloud cloud;
  for (const auto& p : readRows<std::array<float, 3>>(path)) {
    const auto row = [&](int i) { return float(pose[i][0] * p[0] + pose[i][1] * p[1] + pose[i][2] * p[2] + pose[i][3]); };
    cloud.push_back(row(0), row(1), row(2));
  }
  return cloud;
}

// compare prints how many voxels the tree has in a state, and how many only the tree or only the list has.
void compare(const octomap::OcTree& tree, bool occupied, const std::vector<Cell>& listed, const std::vector<double>& origin) {
  long voxels = 0, common = 0;
  for (auto leaf = tree.begin_leafs(); leaf != tree.end_leafs(); ++leaf) {
    if (tree.isNodeOccupied(*leaf) == occupied) voxels += 1L << 3 * (tree.getTreeDepth() - leaf.getDepth());
  }
  for (const Cell& cell : listed) {
    const auto center = [&](int i) { return origin[i] + (cell[i] + 0.5) * tree.getResolution(); };
    const auto* node = tree.search(center(0), center(1), center(2));
    common += node && tree.isNodeOccupied(node) == occupied;
  }
  std::printf(R"("%s": {"voxels": %ld, "differing": %ld}, )", occupied ? "occupied" : "free", voxels, voxels + long(listed.size()) - 2 * common);
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) fail("usage: octomap FOLDER");
  const std::string folder = std::string(arguments[1]) + "/";
  octomap::OcTree tree(readRows<double>(folder + "voxel_size.npy").at(0));
  std::chrono::duration<double> time{};
  int scan = 0;
  for (const Pose& pose : readRows<Pose>(folder + "poses.npy")) {
    const auto cloud = inWorld(folder + "scan_" + std::to_string(scan++) + ".npy", pose);
    const auto start = std::chrono::steady_clock::now();
    tree.insertPointCloud(cloud, octomap::point3d(pose[0][3], pose[1][3], pose[2][3]), /*maxrange=*/-1, /*lazy_eval=*/true);
    time += std::chrono::steady_clock::now() - start;
  }

  const auto origin = readRows<double>(folder + "origin.npy");
  const auto occupied = readRows<Cell>(folder + "occupied_index.npy"), empty = readRows<Cell>(folder + "free_index.npy");
  std::printf("{");
  compare(tree, true, occupied, origin);
  compare(tree, false, empty, origin);
  std::printf(R"("voxcast_voxels": %zu, "name": "OctoMap", "device_name": "one thread", "timings": [{"name": "integrate", "seconds": %.6f}]})" "\n",
              occupied.size() + empty.size(), time.count());
}
