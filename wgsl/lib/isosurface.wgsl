// Blocks of 8x8x8 samples for marching cubes. A workgroup takes a block, and each of its threads two samples.
#include lib/launch.wgsl

struct Params { level: f32, min_weight: f32, colored_inside: u32 }

const BLOCK_SAMPLES = 512u;
const ABSENT = 0xffffffffu;

// The 27 blocks around each workgroup's, x fastest.
var<storage, read> around: array<u32>;

// Which block holds a sample that may lie up to a block outside the workgroup's.
fn block_of(group: u32, at: vec3i) -> u32 {
  let step = vec3u(at + 8) >> vec3(3u);
  return around[27u * group + step.x + 3u * step.y + 9u * step.z];
}

fn index_of(block: u32, at: vec3i) -> u32 {
  let within = vec3u(at & vec3(7));
  return block * BLOCK_SAMPLES + within.x + 8u * within.y + 64u * within.z;
}

fn position_of(sample: u32) -> vec3i { return vec3i(vec3(sample & 7u, (sample >> 3u) & 7u, sample >> 6u)); }

fn corner_of(corner: u32) -> vec3i { return vec3i(vec3(corner & 1u, (corner >> 1u) & 1u, corner >> 2u)); }

// Compares by bits, since a GPU may take a subnormal value for 0.
fn is_inside(value: u32) -> bool { return rank_of(value) < rank_of(bitcast<u32>(params.level)); }

fn rank_of(value: u32) -> i32 {
  let bits = bitcast<i32>(value);
  return select(bits, -(bits & 0x7fffffff), bits < 0);
}

// A sample's cube and edges: the cube's case, or 0 if a corner is unknown; a bit for each axis whose edge has a vertex;
// and the block's vertices before those.
struct Cut { inside: u32, crossed: u32, before: u32 }

fn pack_cut(cut: Cut) -> u32 { return cut.inside | (cut.crossed << 8u) | (cut.before << 11u); }

fn unpack_cut(word: u32) -> Cut { return Cut(word & 255u, (word >> 8u) & 7u, word >> 11u); }

fn vertices_before(cut: Cut, axis: u32) -> u32 { return cut.before + countOneBits(cut.crossed & ((1u << axis) - 1u)); }
