// Reduces each channel over each voxel's points. The sorted points are cut into aligned blocks of 32^level, and
// launches for levels 1 and up reduce the blocks that lie within one voxel. The launch for level 0 then covers each
// voxel with the largest blocks that fit, so a thread takes at most 62 steps a level, always in the same order.
#include lib/launch.wgsl
#include lib/single.wgsl
#include lib/splits.wgsl

struct Params { threads: u32, points: u32, voxels: u32, channels: u32, level: u32, operation: u32, number: u32, words: u32 }

var<storage, read> splits: array<u32>;
var<storage, read> order: array<u32>;
var<storage, read> values: array<u32>;
var<storage, read_write> blocks: array<vec4u>;
var<storage, read_write> reduced: array<u32>;

const LEVEL_BITS = 5u;
const MEAN = 0u;
const ROW_OF_MAX = 2u;
const FLOAT = 0u;
const SIGNED = 1u;
const INFINITE = 0x7ff00000u;

fn is_finite(a: F64) -> bool { return (a.y & INFINITE) != INFINITE; }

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

fn add(a: F64, b: F64) -> F64 {
  if is_finite(a) && is_finite(b) { return f64_sub(a, b ^ F64(0u, SIGN)); }
  if is_finite(a) { return b; }
  if is_finite(b) || all(a == b) { return a; }
  return F64(0u, 0x7ff80000u);
}

// An integer that sorts like the value, with NaN lowest.
fn rank(a: vec2u) -> U64 {
  if params.number != FLOAT { return a ^ U64(0u, select(0u, SIGN, params.number == SIGNED)); }
  if u64_less(U64(0u, INFINITE), a & U64(0xffffffffu, ~SIGN)) { return U64(0u); }
  return a ^ select(U64(0u, SIGN), U64(0xffffffffu), a.y >= SIGN);
}

// A partial result is a rank and its row, a 96-bit sum of integers, or a sum of distances from base.
fn single_point(row: u32, channel: u32, base: F64) -> vec3u {
  let value = load(row, channel);
  if params.operation != MEAN { return vec3(rank(value), row); }
  if params.number != FLOAT { return vec3(value, sign_word(value.y)); }
  return vec3(add(value, base ^ F64(0u, SIGN)), 0u);
}

fn add_96(a: vec3u, b: vec3u) -> vec3u {
  let low = u64_add(a.xy, b.xy);
  return vec3(low, a.z + b.z + u32(u64_less(low, a.xy)));
}

fn merge(a: vec3u, b: vec3u) -> vec3u {
  if params.operation != MEAN { return select(a, b, u64_less(a.xy, b.xy) || (all(a.xy == b.xy) && b.z < a.z)); }
  if params.number != FLOAT { return add_96(a, b); }
  return vec3(add(a.xy, b.xy), 0u);
}

fn block_index(level: u32, position: u32, channel: u32) -> u32 {
  var block = position >> (LEVEL_BITS * level);
  for (var below = 1u; below < level; below++) { block += params.points >> (LEVEL_BITS * below); }
  return block * params.channels + channel;
}

// Rounds towards zero.
fn integer_mean(sum: vec3u, count: u32) -> U64 {
  let negative = sum.z >= SIGN;
  let magnitude = select(sum, add_96(~sum, vec3(1u, 0u, 0u)), negative);
  var high = magnitude.yz;
  let rest = u64_divide(&high, count);
  var low = U64(magnitude.x, rest);
  _ = u64_divide(&low, count);
  let mean = U64(low.x, high.x);
  return select(mean, u64_sub(U64(0u), mean), negative);
}

fn float_mean(sum: F64, count: u32, base: F64) -> vec2u {
  if !is_finite(sum) {
    if params.words == 2u { return sum; }
    return vec2((sum.y & 0xff800000u) | select(0x400000u, 0u, (sum.x | (sum.y << 12u)) == 0u), 0u);
  }
  let mean = add(base, f64_div(sum, f64_pack(Parts(0u, 0, U64(count, 0u)))));
  if params.words == 2u { return mean; }
  return vec2(bitcast<u32>(f64_to_f32(round_to_single(mean))), 0u);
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
  let first = load(order[splits[voxel]], channel);
  let base = select(F64(0u), first, is_finite(first));
  var total = vec3(0u);
  for (var position = start; position < end;) {
    // Level 0 wraps around, to no limit.
    let level = min(firstTrailingBit(position | (1u << firstLeadingBit(end - position))) / LEVEL_BITS, params.level - 1u);
    var part: vec3u;
    if level == 0u {
      part = single_point(order[position], channel, base);
    } else {
      let block = blocks[block_index(level, position, channel)];
      part = block.xyz;
    }
    total = select(merge(total, part), part, position == start);
    position += 1u << (LEVEL_BITS * level);
  }
  if params.level != 0u {
    blocks[block_index(params.level, start, channel)] = vec4(total, 0u);
    return;
  }
  if params.operation == ROW_OF_MAX {
    reduced[index] = total.z;
    return;
  }
  var answer: vec2u;
  if params.operation != MEAN {
    let at = (total.z * params.channels + channel) * params.words;
    answer = vec2(values[at], values[at + params.words - 1u]);
  } else if params.number == FLOAT {
    answer = float_mean(total.xy, end - start, base);
  } else {
    answer = integer_mean(total, end - start);
  }
  reduced[index * params.words] = answer.x;
  if params.words == 2u { reduced[2u * index + 1u] = answer.y; }
}
