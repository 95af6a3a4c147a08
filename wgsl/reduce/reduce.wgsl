// Reduces each channel over each voxel's points. The sorted points are cut into aligned blocks of 32^level, and
// launches for levels 1 and up reduce the blocks that lie within one voxel. The launch for level 0 then covers each
// voxel with the largest blocks that fit, so a thread takes at most 62 steps a level.
#include lib/launch.wgsl
#include lib/splits.wgsl
#include lib/sum.wgsl

struct Params {
  threads: u32, points: u32, voxels: u32, channels: u32, level: u32, operation: u32, number: u32, words: u32, zero_nans: u32,
}

var<storage, read> splits: array<u32>;
var<storage, read> order: array<u32>;
var<storage, read> values: array<u32>;
var<storage, read_write> blocks: array<vec4u>;
var<storage, read_write> reduced: array<u32>;

const LEVEL_BITS = 5u;
const MEAN = 0u;
const SUM = 1u;
const ROW_OF_MAX = 3u;
const FLOAT = 0u;
const SIGNED = 1u;

fn adds() -> bool { return params.operation <= SUM; }

// Returns a value in 64 bits.
fn load(row: u32, channel: u32) -> vec2u {
  let at = (row * params.channels + channel) * params.words;
  let low = values[at];
  if params.words == 2u { return vec2(low, values[at + 1u]); }
  if params.number != FLOAT { return vec2(low, sign_word(low)); }
  if (low & 0x7f800000u) == 0x7f800000u { return F64(low << 29u, (low & SIGN) | INFINITE | (low >> 3u)); }
  return f64_from_f32(low);
}

fn sign_word(top: u32) -> u32 { return select(0u, 0xffffffffu, params.number == SIGNED && top >= SIGN); }

// An integer that sorts like the value, with NaN lowest.
fn rank(a: vec2u) -> U64 {
  if params.number != FLOAT { return a ^ U64(0u, select(0u, SIGN, params.number == SIGNED)); }
  if is_nan(a) { return U64(0u); }
  return a ^ select(U64(0u, SIGN), U64(0xffffffffu), a.y >= SIGN);
}

fn has_nan(row: u32) -> bool {
  var found = false;
  for (var channel = 0u; channel < params.channels; channel++) { found |= is_nan(load(row, channel)); }
  return found;
}

// The search for a maximum keeps a rank and its row in the low words.
fn single_point(row: u32, channel: u32) -> Sum {
  let value = load(row, channel);
  if !adds() { return Sum(vec3(rank(value), row), 0u, vec3(0u), 0u); }
  if params.number == FLOAT { return sum_of_float(select(value, F64(0u), params.zero_nans != 0u && has_nan(row))); }
  if params.words == 1u { return Sum(vec3(value.x, 0u, 0u), 0u, vec3(value.y, 0u, 0u), 0u); }
  return Sum(vec3(value, 0u), 0u, vec3(0u, sign_word(value.y), 0u), 0u);
}

fn merge(a: Sum, b: Sum) -> Sum {
  if adds() { return sum_add(a, b); }
  if u64_less(a.low.xy, b.low.xy) || (all(a.low.xy == b.low.xy) && b.low.z < a.low.z) { return b; }
  return a;
}

fn block_index(level: u32, position: u32, channel: u32) -> u32 {
  var block = position >> (LEVEL_BITS * level);
  for (var below = 1u; below < level; below++) { block += params.points >> (LEVEL_BITS * below); }
  return 2u * (block * params.channels + channel);
}

// Lays a sum out as the host does.
fn write_sum(at: u32, sum: Sum) {
  for (var place = 0u; place < 3u; place++) {
    reduced[at + 2u * place] = sum.low[place];
    reduced[at + 2u * place + 1u] = sum.high[place];
  }
  reduced[at + 6u] = sum.top;
  reduced[at + 7u] = sum.infinities;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let index = thread_index(id);
  if index >= params.threads { return; }
  let channel = index % params.channels;
  var voxel = index / params.channels;
  var start = voxel << (LEVEL_BITS * params.level);
  var end = start + (1u << (LEVEL_BITS * params.level));
  if params.level == 0u {
    start = splits[voxel];
    end = splits[voxel + 1u];
  } else {
    voxel = part_holding(start, params.voxels);
    if splits[voxel + 1u] < end { return; }
  }
  var total = Sum(vec3(0u, 0u, select(0xffffffffu, 0u, adds())), 0u, vec3(0u), 0u);
  for (var position = start; position < end;) {
    // Level 0 wraps around, to no limit.
    let level = min(firstTrailingBit(position | (1u << firstLeadingBit(end - position))) / LEVEL_BITS, params.level - 1u);
    var part: Sum;
    if level == 0u {
      part = single_point(order[position], channel);
    } else {
      let at = block_index(level, position, channel);
      let low = blocks[at];
      let high = blocks[at + 1u];
      part = Sum(low.xyz, low.w, high.xyz, high.w);
    }
    total = merge(total, part);
    position += 1u << (LEVEL_BITS * level);
  }
  if params.level != 0u {
    let at = block_index(params.level, start, channel);
    blocks[at] = vec4(total.low, total.top);
    blocks[at + 1u] = vec4(total.high, total.infinities);
    return;
  }
  if params.operation == SUM {
    write_sum(8u * index, total);
    return;
  }
  if params.operation == ROW_OF_MAX {
    reduced[index] = total.low.z;
    return;
  }
  var answer: vec2u;
  if params.operation != MEAN {
    let at = (total.low.z * params.channels + channel) * params.words;
    answer = vec2(values[at], values[at + params.words - 1u]);
  } else if params.number != FLOAT {
    answer = integer_mean(total, end - start);
  } else if params.words == 2u {
    answer = double_mean(total, end - start);
  } else {
    answer.x = single_mean(total, end - start);
  }
  reduced[index * params.words] = answer.x;
  if params.words == 2u { reduced[2u * index + 1u] = answer.y; }
}
