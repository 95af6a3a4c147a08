// Runs of equal keys are found in two launches: runs_mark marks and counts them, and a kernel with runs_list.wgsl lists
// them. A workgroup takes a span of tiles. There are so few spans that each can add up the counts before its own.
#include lib/sort_plan.wgsl
#include lib/workgroup.wgsl

const KEYS_A_THREAD = 16u;
const TILE = KEYS_A_THREAD * THREADS;

fn tiles_of(spans: Spans, span: u32) -> vec2u {
  return min(vec2(span, span + 1u) * spans.tiles_each, vec2(spans.tiles));
}
