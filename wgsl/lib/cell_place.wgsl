// Finds a point's place among cells in float64, so that it is as exact at map coordinates as at zero.
// The kernel's Params has a field `frame`.
#include lib/real.wgsl

struct FrameAxis { origin: F64, size: F64, inverse_size: F64, unused: F64 }
alias Frame = array<FrameAxis, 3>;

// The place is cell + offset. The offset is below 1, unless the point is too far away for its cell to have an index.
struct CellPlace { cell: vec3i, offset: vec3f, is_finite: bool }

var<storage, read> points: array<Real>;

fn place_of(point: u32) -> CellPlace {
  var place = CellPlace(vec3(0), vec3(0.0), true);
  for (var axis = 0u; axis < 3u; axis++) {
    let coordinate = points[3u * point + axis];
    place.is_finite &= is_finite(coordinate);
    if !place.is_finite { break; }
    let along = params.frame[axis];
    let here = vec3(0u, 1u, 2u) == vec3(axis); // Direct3D's older compiler cannot store to a variable component
    let distance = f64_sub(widen(coordinate), along.origin);
    let rough = f64_to_f32(f64_mul(distance, along.inverse_size));
    if abs(rough) > 5e8 {
      place.offset = select(place.offset, vec3(clamp(rough, -1e12, 1e12)), here);
    } else {
      let exact = f64_quotient(distance, along.size, along.inverse_size);
      place.cell = select(place.cell, vec3(exact.whole), here);
      place.offset = select(place.offset, vec3(f32(exact.fraction >> 8u) * 0x1p-24f), here);
    }
  }
  return place;
}
