// Makes a sensor's rays, with origins relative to the sensor. For a flat image, origin and direction are each a matrix
// times the pixel. With SPINNING, the direction is a matrix times a unit vector whose angles come from the host, since
// a GPU's sines are too rough.
#include lib/launch.wgsl

struct Params { origins: mat3x3f, directions: mat3x3f, first: u32, count: u32, width: u32 }

var<storage, read_write> rays: array<vec2f>;
#if SPINNING
var<storage, read> row_angles: array<vec4f>;    // cosine and sine of the elevation, then of the added azimuth
var<storage, read> column_angles: array<vec2f>; // cosine and sine of the azimuth
#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let ray = thread_index(id);
  if ray >= params.count { return; }
  let x = (params.first + ray) % params.width;
  let y = (params.first + ray) / params.width;
#if SPINNING
  let row = row_angles[y];
  let column = column_angles[x];
  let pixel = vec3(row.x * (row.z * column + row.w * vec2(-column.y, column.x)), row.y);
#else
  let pixel = vec3(f32(x) + 0.5, f32(y) + 0.5, 1.0);
#endif
  let origin = params.origins * pixel;
  let direction = params.directions * pixel;
  rays[3u * ray] = origin.xy;
  rays[3u * ray + 1u] = vec2(origin.z, direction.x);
  rays[3u * ray + 2u] = direction.yz;
}
