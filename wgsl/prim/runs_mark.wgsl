// Marks where each run of equal keys starts, and counts each span's runs.
//
// Void keys (all ones) sort last, and more are imagined after the end. So there is always a void run, whose start
// is the end of the real runs. It is neither marked nor counted, and is written after the counts.
#include lib/runs.wgsl

// If kept_word is not 0, that word of `kept` has the number of keys, plus kept_bias.
struct Params { spans: Spans, count: u32, ignored_bits: u32, kept_word: u32, kept_bias: u32 }

var<storage, read> low: array<vec4u>;
#if WIDE
var<storage, read> high: array<vec4u>;
#endif
var<storage, read> kept: array<u32>;
var<storage, read_write> marks: array<u32>;
var<storage, read_write> counts: array<u32>;

const SHARED_WORDS = THREADS;
const QUADS = 4u;
const VOID = vec4(0xffffffffu);

struct Quad { low: vec4u, high: vec4u }

fn load_quad(quad: u32, count: u32) -> Quad {
  let real = 4u * quad + vec4(0u, 1u, 2u, 3u) < vec4(count);
  let at = min(quad, (max(count, 1u) - 1u) / 4u);
  var keys = Quad(select(VOID, low[at] | vec4(params.ignored_bits), real), VOID);
#if WIDE
  keys.high = select(VOID, high[at], real);
#endif
  return keys;
}

fn as_bits(flags: vec4<bool>) -> u32 {
  return dot(vec4u(flags), vec4(1u, 2u, 4u, 8u));
}

fn mark(thread: u32, count: u32) -> u32 {
  var previous = load_quad(max(QUADS * thread, 1u) - 1u, count);
  var starts = u32(thread == 0u);
  var voids = 0u;
  #unroll
  for (var i = 0u; i < QUADS; i++) {
    let keys = load_quad(QUADS * thread + i, count);
    let change = (keys.low ^ vec4(previous.low.w, keys.low.xyz)) | (keys.high ^ vec4(previous.high.w, keys.high.xyz));
    starts |= as_bits(change != vec4(0u)) << (4u * i);
    voids |= as_bits((keys.low & keys.high) == VOID) << (4u * i);
    previous = keys;
  }
  if (starts & voids) != 0u { counts[params.spans.count] = KEYS_A_THREAD * thread + firstTrailingBit(starts & voids); }
  return starts & ~voids;
}

fn kernel_main(at: Invocation) {
  let me = this_thread(at);
  let span = group_index(at.workgroup);
  let count = select(params.count, kept[params.kept_word] - params.kept_bias, params.kept_word != 0u);
  let tiles = tiles_of(params.spans, span);
  var runs = 0u;
  for (var tile = tiles.x; tile < tiles.y; tile++) {
    let starts = mark(tile * THREADS + me.index, count);
    marks[tile * THREADS + me.index] = starts;
    runs += countOneBits(starts);
  }
  let total = workgroup_sum(me, runs).total;
  if me.index == 0u { counts[span] = total; }
}
