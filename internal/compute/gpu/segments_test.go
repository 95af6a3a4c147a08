package gpu

import (
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"
)

const everyAccess = `
struct Params { count: u32 }
alias Pair = vec2i;
var<storage, read_write> words: array<u32>;
var<storage, read_write> pairs: array<Pair>;
var<storage, read_write> counters: array<atomic<i32>>;
var<private> calls: u32;

fn counted(i: u32) -> u32 { calls++; return i; }

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = first_group * 256u + id.x;
  if i >= params.count { return; }
  for (words[i]=0; words[i] < 3u; words[i] = words[i] + 1u) {}
  words[counted(i)] *= i + 1u;
  words [i32(i)]++;
  words[i] <<= 2u;
  words[i] += calls + u32(arrayLength(&words) == params.count);
  pairs[i] = Pair(5, 7);
  pairs[i] *= 2;
  pairs[i].x = pairs[i][1] - i32(i & words[i]);
  pairs[i].y--;
  atomicStore(&counters[i], -4);
  atomicSub(&counters[i], pairs[i].y);
  while !atomicCompareExchangeWeak(&counters[i], -17, atomicLoad(&counters[i]) * i32(i)).exchanged && atomicLoad(&counters[i]) == -17 {}
}`

func TestEveryFormOfAccessMeansTheSameInSegments(t *testing.T) {
	const n = 4096
	kernel := Declare("every_access", Writes("words pairs counters"))
	var want [3][]uint32
	for i := range uint32(n) {
		word := (3*(i+1)+1)<<2 + 2
		want = [3][]uint32{append(want[0], word), append(want[1], 14-i&word, 13), append(want[2], -(17 * i))}
	}
	eachMode(t, setup{}, func(t *testing.T, d *Device) {
		ctx := WithInterceptor(t.Context(), func(k Kernel) (Kernel, fs.FS) {
			return k, fstest.MapFS{"every_access.wgsl": {Data: []byte(everyAccess)}}
		})
		for _, segments := range []int{1, 2} {
			d.Limits.BindingBytes = int64(8 * n / segments / segments)
			succeed(t, d.Run(ctx, func(j *Job) error {
				buffers := []*Buffer{j.Alloc(4 * n), j.Alloc(8 * n), j.Alloc(4 * n)}
				if len(buffers[0].segments) != segments {
					t.Errorf("the buffer has %d segments, want %d", len(buffers[0].segments), segments)
				}
				j.Launch(kernel, Groups(n, Threads), uint32(n), Arrays{"words": buffers[0], "pairs": buffers[1], "counters": buffers[2]})
				for i, buffer := range buffers {
					got, err := j.ReadWords(buffer, 0, len(want[i]))
					if err == nil && !slices.Equal(got, want[i]) {
						t.Errorf("in %d segments, buffer %d starts %v, want %v", segments, i, got[:8], want[i][:8])
					}
				}
				return nil
			}))
		}
	})
}
