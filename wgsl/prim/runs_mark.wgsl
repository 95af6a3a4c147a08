// Marks where each run of equal keys starts, 16 keys a thread, and counts each tile's runs.
//
// Void keys (all ones) sort last, and one more is imagined after the end. So there is always a void run, whose start
// is the end of the real runs. It is marked but not counted, and written after the place for the counts' total.
#include lib/workgroup.wgsl

struct Params { count: u32, tiles: u32, ignored_bits: u32 }

var<storage, read> low: array<vec4u>;
#if WIDE
var<storage, read> high: array<vec4u>;
#endif
var<storage, read_write> marks: array<u32>;
var<storage, read_write> tile_counts: array<u32>;

const SHARED_WORDS = THREADS;
const VOID = vec4(0xffffffffu);

struct Quad { low: vec4u, high: vec4u }

fn load_quad(quad: u32) -> Quad {
  let real = 4u * quad + vec4(0u, 1u, 2u, 3u) < vec4(params.count);
  let at = min(quad, (max(params.count, 1u) - 1u) / 4u);
  var keys = Quad(select(VOID, low[at] | vec4(params.ignored_bits), real), VOID);
#if WIDE
  keys.high = select(VOID, high[at], real);
#endif
  return keys;
}

fn as_bits(flags: vec4<bool>) -> u32 {
  return dot(vec4u(flags), vec4(1u, 2u, 4u, 8u));
}

fn kernel_main(at: Invocation) {
  let me = this_thread(at);
  let tile = group_index(at.workgroup);
  let thread = tile * THREADS + me.index;
  var previous = load_quad(max(4u * thread, 1u) - 1u);
  var starts = 0u;
  var voids = 0u;
  #unroll
  for (var i = 0u; i < 4u; i++) {
    let keys = load_quad(4u * thread + i);
    let change = (keys.low ^ vec4(previous.low.w, keys.low.xyz)) | (keys.high ^ vec4(previous.high.w, keys.high.xyz));
    starts |= as_bits(change != vec4(0u)) << (4u * i);
    voids |= as_bits((keys.low & keys.high) == VOID) << (4u * i);
    previous = keys;
  }
  starts |= u32(thread == 0u);
  marks[thread] = starts;
  if (starts & voids) != 0u { tile_counts[params.tiles + 1u] = 16u * thread + firstTrailingBit(starts & voids); }
  let total = workgroup_sum(me, countOneBits(starts & ~voids)).total;
  if me.index == 0u { tile_counts[tile] = total; }
}
