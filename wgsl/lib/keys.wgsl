// The sorted keys of one level of a tree or a pyramid. They are one word, or with WIDE two, in separate arrays.
#include lib/launch.wgsl
#include lib/u64.wgsl

var<storage, read> low: array<u32>;
#if WIDE
var<storage, read> high: array<u32>;
#endif

fn key_of(cell: u32) -> U64 {
#if WIDE
  return U64(low[cell], high[cell]);
#else
  return U64(low[cell], 0u);
#endif
}
