// The Embree baseline for the torus workload: robust mode, one ray at a time on all cores, with the five outputs of
// Open3D's cast_rays. Threads and outputs exist before the clock starts.
//
// Usage: embree FOLDER, with the arrays that `voxcast bench --save-input` writes for torus or torus-rays. Prints one JSON object.

#include <algorithm>
#include <atomic>
#include <barrier>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include <embree4/rtcore.h>
#include <sched.h>
#ifdef __SSE3__
#include <pmmintrin.h>
#endif

#include "npy.h"

namespace {

struct Vec {
  float x, y, z;
  Vec operator+(Vec v) const { return {x + v.x, y + v.y, z + v.z}; }
  Vec operator-(Vec v) const { return {x - v.x, y - v.y, z - v.z}; }
  Vec operator*(float s) const { return {x * s, y * s, z * s}; }
  float dot(Vec v) const { return x * v.x + y * v.y + z * v.z; }
};
struct Ray { Vec origin, direction; };
struct Triangle { uint32_t a, b, c; };
struct Mesh { std::vector<Vec> vertices; std::vector<Triangle> triangles; };

int coreCount() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : std::thread::hardware_concurrency();
}

// Pool keeps a thread on each core, and deals out small runs of a loop so that all finish together.
class Pool {
 public:
  explicit Pool(int threads) : meeting(threads + 1) {
    for (int i = 0; i < threads; i++) std::thread([this] { work(); }).detach();
  }

  template <typename Body>
  void forEach(size_t count, Body body) {
    next = 0, end = count;
    run = [&](size_t first, size_t last) { for (size_t i = first; i < last; i++) body(i); };
    meeting.arrive_and_wait();
    meeting.arrive_and_wait();
  }

 private:
  static constexpr size_t kRun = 1024;

  void work() {
#ifdef __SSE3__
    // Embree's manual asks for these, for speed.
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
    for (;;) {
      meeting.arrive_and_wait();
      for (size_t first; (first = next.fetch_add(kRun)) < end;) run(first, std::min(first + kRun, end));
      meeting.arrive_and_wait();
    }
  }

  std::barrier<> meeting;
  std::atomic<size_t> next;
  size_t end;
  std::function<void(size_t, size_t)> run;
};

// medianSeconds follows internal/diagnose/workload/timing.go. Reset runs off the clock, before each run.
double medianSeconds(const std::function<void()>& job, const std::function<void()>& reset = [] {}) {
  const auto once = [&] {
    reset();
    const auto start = std::chrono::steady_clock::now();
    job();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  for (double warm = 0; warm < 0.2;) warm += once();
  std::vector<double> seconds;
  for (double total = 0; seconds.size() < 3 || (seconds.size() < 25 && total < 2); total += seconds.back()) seconds.push_back(once());
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2];
}

RTCScene buildScene(RTCDevice device, const Mesh& mesh) {
  RTCScene scene = rtcNewScene(device);
  rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST | RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS);
  RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, mesh.vertices.data(), 0, sizeof(Vec), mesh.vertices.size());
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh.triangles.data(), 0, sizeof(Triangle), mesh.triangles.size());
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene, geometry);
  rtcReleaseGeometry(geometry);
  rtcCommitScene(scene);
  return scene;
}

RTCRayHit intersect(RTCScene scene, Ray ray, RTCIntersectArguments* arguments = nullptr) {
  RTCRayHit query{};
  query.ray.org_x = ray.origin.x, query.ray.org_y = ray.origin.y, query.ray.org_z = ray.origin.z;
  query.ray.dir_x = ray.direction.x, query.ray.dir_y = ray.direction.y, query.ray.dir_z = ray.direction.z;
  query.ray.tfar = INFINITY, query.ray.mask = ~0u;
  query.hit.geomID = query.hit.primID = query.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
  rtcIntersect1(scene, &query, arguments);
  return query;
}

float squaredToEdge(Vec offset, Vec edge) {
  const Vec rest = offset - edge * std::clamp(offset.dot(edge) / edge.dot(edge), 0.0f, 1.0f);
  return rest.dot(rest);
}

// squaredToTriangle tries only the edges that p lies beyond.
float squaredToTriangle(Vec p, Vec a, Vec b, Vec c) {
  const Vec ab = b - a, ac = c - a, ap = p - a;
  const float bb = ab.dot(ab), bc = ab.dot(ac), cc = ac.dot(ac), pb = ap.dot(ab), pc = ap.dot(ac);
  const float area = bb * cc - bc * bc, u = cc * pb - bc * pc, v = bb * pc - bc * pb;
  if (u >= 0 && v >= 0 && u + v <= area) {
    const Vec rest = ap - (ab * u + ac * v) * (1 / area);
    return rest.dot(rest);
  }
  float least = INFINITY;
  if (v < 0) least = squaredToEdge(ap, ab);
  if (u < 0) least = std::min(least, squaredToEdge(ap, ac));
  if (u + v > area) least = std::min(least, squaredToEdge(p - b, c - b));
  return least;
}

bool shrinkToTriangle(RTCPointQueryFunctionArguments* arguments) {
  const Mesh& mesh = *static_cast<const Mesh*>(arguments->userPtr);
  RTCPointQuery& query = *arguments->query;
  const Triangle t = mesh.triangles[arguments->primID];
  const float squared = squaredToTriangle({query.x, query.y, query.z}, mesh.vertices[t.a], mesh.vertices[t.b], mesh.vertices[t.c]);
  if (squared >= query.radius * query.radius) return false;
  query.radius = std::sqrt(squared);
  return true;
}

struct Crossings {
  RTCRayQueryContext context;
  int count = 0;
  float last = -1;
};

// countCrossing turns each hit down, so that the ray goes on. As in Open3D, a repeated t is a shared edge.
void countCrossing(const RTCFilterFunctionNArguments* arguments) {
  Crossings& crossings = *reinterpret_cast<Crossings*>(arguments->context);
  const float t = RTCRayN_tfar(arguments->ray, arguments->N, 0);
  crossings.count += t != crossings.last;
  crossings.last = t;
  arguments->valid[0] = 0;
}

float signedDistance(RTCScene scene, Mesh& mesh, Vec p) {
  RTCPointQuery query{p.x, p.y, p.z, 0, INFINITY};
  RTCPointQueryContext context;
  rtcInitPointQueryContext(&context);
  rtcPointQuery(scene, &query, &context, shrinkToTriangle, &mesh);

  Crossings crossings;
  rtcInitRayQueryContext(&crossings.context);
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER, arguments.context = &crossings.context, arguments.filter = countCrossing;
  intersect(scene, {p, {0.999749064f, 1.00059307f, 1.00090146f}}, &arguments);
  return crossings.count % 2 ? -query.radius : query.radius;
}

// printTiming prints the fields of workload.Timing that compare.py reads.
void printTiming(const std::string& name, double seconds, const std::vector<float>& values, bool (*isFound)(float)) {
  double sum = 0;
  for (float value : values) sum += std::isfinite(value) ? std::abs(value) : 0;
  std::printf(R"(, {"name": "%s", "seconds": %.9f, "outcome": {"found": %td, "sum": %.6f}})", name.c_str(), seconds,
              std::count_if(values.begin(), values.end(), isFound), sum);
}

void timeRays(Pool& pool, RTCScene scene, const std::string& name, const std::vector<Ray>& rays) {
  const size_t count = rays.size();
  std::vector<float> t(count), uvs(2 * count);
  std::vector<uint32_t> geometryIDs(count), primitiveIDs(count);
  std::vector<Vec> normals(count);
  const double seconds = medianSeconds([&] {
    pool.forEach(count, [&](size_t i) {
      const auto [ray, hit] = intersect(scene, rays[i]);
      const Vec normal{hit.Ng_x, hit.Ng_y, hit.Ng_z};
      t[i] = ray.tfar, geometryIDs[i] = hit.geomID, primitiveIDs[i] = hit.primID, uvs[2 * i] = hit.u, uvs[2 * i + 1] = hit.v;
      normals[i] = hit.geomID == RTC_INVALID_GEOMETRY_ID ? Vec{} : normal * (1 / std::sqrt(normal.dot(normal)));
    });
  });
  printTiming(name, seconds, t, [](float value) { return std::isfinite(value); });
}

void timeDistances(Pool& pool, RTCScene scene, Mesh& mesh, const std::vector<Vec>& points) {
  std::vector<float> distances(points.size());
  const double seconds = medianSeconds([&] {
    pool.forEach(points.size(), [&](size_t i) { distances[i] = signedDistance(scene, mesh, points[i]); });
  });
  printTiming("signed_distance", seconds, distances, [](float value) { return value < 0; });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) fail("usage: embree FOLDER");
  const std::string folder = std::string(argv[1]) + "/";
  Mesh mesh{readRows<Vec>(folder + "vertices.npy"), readRows<Triangle>(folder + "triangles.npy")};
  mesh.vertices.reserve(mesh.vertices.size() + 1);  // Embree reads 16 bytes at the last vertex.

  RTCDevice device = rtcNewDevice(nullptr);
  if (!device) fail("cannot start Embree");
  rtcSetDeviceErrorFunction(device, [](void*, RTCError, const char* message) { fail(message); }, nullptr);
  Pool& pool = *new Pool(coreCount());  // Its threads end with the process.

  RTCScene scene = rtcNewScene(device);
  const double build = medianSeconds([&] { scene = buildScene(device, mesh); }, [&] { rtcReleaseScene(scene); });
  std::printf(R"({"name": "Embree", "version": "%s", "device_name": "%d threads", "timings": [{"name": "build", "seconds": %.9f})",
              RTC_VERSION_STRING, coreCount(), build);

  for (const std::string name : {"primary", "random"}) timeRays(pool, scene, name, readRows<Ray>(folder + name + ".npy"));

  if (std::filesystem::exists(folder + "points.npy")) timeDistances(pool, scene, mesh, readRows<Vec>(folder + "points.npy"));
  std::puts("]}");
}
