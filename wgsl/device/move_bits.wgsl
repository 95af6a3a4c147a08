// Copies a field of each row as it is, four bytes a thread. A field of one byte may be a run of bits on either side.
#include lib/fields.wgsl

struct Params { taken: Side, given: Side, threads: u32, bytes: u32, from_mask: u32, to_mask: u32, is_signed: u32 }

#if LISTED
var<storage, read> listed: array<u32>;
#endif
#if CHECKED
var<storage, read_write> misfit: array<u32>;
#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.threads { return; }
  let parts = (params.bytes + 3u) / 4u;
  let row = index / parts;
  let byte = 4u * (index % parts);
  let bytes = min(params.bytes - byte, 4u);
#if LISTED
  var value = load_field(place_of(params.taken, listed[row], byte), bytes);
#else
  var value = load_field(place_of(params.taken, row, byte), bytes);
#endif
  if params.from_mask != 0u { value = (value & params.from_mask) >> firstTrailingBit(params.from_mask); }
  if params.is_signed != 0u { value = extend_sign(value, bytes); }
#if CHECKED
  value <<= firstTrailingBit(params.to_mask);
  if (value & ~params.to_mask) != 0u { misfit[0] = 1u; }
#endif
  store_field(place_of(params.given, row, byte), value);
}
