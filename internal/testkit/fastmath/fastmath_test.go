package fastmath

import (
	"strings"
	"testing"
)

func TestEachRuleReachesThroughLetsAndCalls(t *testing.T) {
	const prelude = `const K = 3.0;
fn less(a: f32, b: f32) -> f32 { return bitcast<f32>(bitcast<u32>(a - b)); }
fn hidden(a: f32) -> f32 { return bitcast<f32>(bitcast<u32>(a) | zero); }
`
	for _, c := range []struct {
		rules      Rules
		body, want string
	}{
		{Regroup, "return less(x, y) - z;", "return (((-z) - y) + x);"},
		{Regroup, "return x / y;", "return (x * (1.0 / y));"},
		{Reorder, "let d = x - y; return d - z;", "return ((copy_1 - z) - copy_2);"},
		{Distribute, "return (x - y) * K;", "return ((x * K) - (y * K));"},
		{Factor, "return x * z - z * y;", "return (z * (x - y));"},
		{Fuse, "return max(x * y - z, max(x * y - z, x * y - z));", "f32(f64(f32(x)) * f64(f32(y)) + f64(f32((-z))))"},
		{Finite, "return f32(x != x);", "return f32(((x < x) | (x > x)));"},
		{Regroup | Reorder, "return hidden(x - y) - z;", ""},
		{Regroup | Fuse, "return f32(i * 2u + i - 1u);", ""},
	} {
		text, changed, err := Rewrite(prelude+"fn main(x: f32, y: f32, z: f32, i: u32) -> f32 { "+c.body+" }\n", c.rules)
		if err != nil || !strings.Contains(text, c.want) || (len(changed) == 0) != (c.want == "") {
			t.Errorf("%q with rules %06b changes %v, want %q: %v\n%s", c.body, c.rules, changed, c.want, err, text)
		}
	}
}
