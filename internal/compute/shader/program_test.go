package shader

import (
	"errors"
	"strings"
	"testing"
)

func withBody(t *testing.T, body string) *Program {
	t.Helper()
	p, err := NewProgram("f.wgsl", `const N = 10u; var<uniform> u: i32; fn bump(p: ptr<function, i32>) -> bool { *p = 0; return true; }
fn hundred() { for (var k = 0; k < 100; k++) {} } fn z(a: f32, k: u32) -> f32 { return position(k).z; } fn compute(i: u32) -> f32 {
`+body+"\nreturn 0.0; }")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

var bounded = []string{
	"", "for (var k = 0u; k < N; k++) { if k == i { break; } }", "for (var k: i32 = -2; k <= 2; k += 1) { let j = k & 1; }",
	"let n = 2 * (i32(N) + 1); for (var k = n; k >= 0; k--) {}", "for (var k = N; k > 0u; k = k - 1u) {}", "for (var k = 0; k < 1 << 8; k++) {}",
	"for (var k = 0u; k < min(i, 50u); k++) {}", "for (var k = 0; k < 9 && u > 0; k++) {}", "for (var k = 0; k < 9; k++) { var k = 3; k--; }",
	"for (var a = 0; a < 30; a++) { for (var b = 0; b < 30; b++) {} }", "for (var a = 0; a < 9; a++) { hundred(); }", "// loop {}\n/* while */",
}

var unbounded = map[string]string{
	"loop { }": "no fixed bound", "while true { }": "no fixed bound", "for (;;) {}": "no fixed bound", "\u200eloop\u2028{}": "no fixed bound",
	"for (var k = 0u; k < i; k++) {}":                                    "no fixed bound",
	"for (var k = 0; k < u; k++) {}":                                     "no fixed bound",
	"for (var k = u; k < 9; k++) {}":                                     "no fixed bound",
	"for (var k = 0; k < 9; k--) {}":                                     "no fixed bound",
	"for (var k = 0; k < 9; k += 0) {}":                                  "no fixed bound",
	"for (var k = 0; k != 9; k += 2) {}":                                 "no fixed bound",
	"for (var k = 0; k < 9; k *= 2) {}":                                  "no fixed bound",
	"for (var k = 0; k < 9; ) {}":                                        "no fixed bound",
	"var j = 0; for (var k = 0; k < 9; j++) {}":                          "no fixed bound",
	"var j = 0; for (var k = 0; j < 9; k++) {}":                          "no fixed bound",
	"for (var k = 0; k < 9 && true || true; k++) {}":                     "no fixed bound",
	"for (var k = 1e9; k < 2e9; k += 1) {}":                              "no fixed bound",
	"for (var k: f32 = 20000000; k < 20000009; k += 1) {}":               "no fixed bound",
	"var<function> N = i; for (var k = 0u; k < N; k++) {}":               "no fixed bound",
	"let n = 0u - 1u; for (var k = 0u; k < n; k++) {}":                   "no fixed bound",
	"for (var k = 2147483640; k <= 2147483647; k++) {}":                  "no fixed bound",
	"for (var k = 0u; k > min(i, 5u); k--) {}":                           "no fixed bound",
	"for (var k = 9u; k >= 0u; k--) {}":                                  "unsigned",
	"for (var k = N; k > 0; k -= 3) {}":                                  "unsigned",
	"for (var k = 0; k < 9; k++) { k = 0; }":                             "counter",
	"for (var k = 0; k < 9; k++) { ((k))--; }":                           "counter",
	"for (var k = 0; k < 9; k++) { let p = &(k); }":                      "counter",
	"for (var k = 0; k < 9 && bump(&k); k++) {}":                         "counter",
	"for (var k = 0; k < 9; k++) { let k = bump(&k); }":                  "counter",
	"for (var k = 0; k < 1000000; k++) {}":                               "too much",
	"for (var a = 0; a < 1000; a++) { hundred(); }":                      "too much",
	"for (var a = 0; a < 999; a++) { for (var b = 0; b < 999; b++) {} }": "too much",
}

func TestOnlyLoopsWithAFixedBoundPass(t *testing.T) {
	for _, body := range bounded {
		if err := withBody(t, body).CheckBounded(); err != nil {
			t.Errorf("%s: %v", body, err)
		}
	}
	for body, want := range unbounded {
		err := withBody(t, body).CheckBounded()
		if fault, ok := errors.AsType[*Error](err); !ok || fault.Line != 3 || !strings.Contains(fault.Message, want) {
			t.Errorf("%s gives %v, want line 3 and %q", body, err, want)
		}
	}
}

func TestReadingOtherPointsIsNoticed(t *testing.T) {
	for body, want := range map[string]bool{
		"_ = local(i).x + get_a(i) + z(f32(i + 1u), i);": false, "let local = local(i); let position = 1;": false,
		"_ = get_a(i - 1u);": true, "_ = get_a(0u);": true, "{ let i = 3u; _ = get_a(i); }": true, "_ = z(1.0, i) + z(1.0, N);": true,
		"var k = i; k++; _ = z(1.0, k);": true,
	} {
		if got := withBody(t, body).ReadsOthers; got != want {
			t.Errorf("%s: got %v", body, got)
		}
	}
}

func FuzzProgram(f *testing.F) {
	for body := range unbounded {
		f.Add("const N = 3u; fn compute(i: u32) -> f32 { " + body + " return get_a(i); }")
	}
	f.Add(`struct S { @size(16) a: array<mat2x3f, 2 << 1>, b: atomic<u32> } alias T = S; var<workgroup> w: T; var<uniform> u: vec2<f32>;
@group(0) var<storage, read_write> a: array<vec2u>; /* */ override N: u32 = 4;
@compute @workgroup_size(N, 1) fn main(@builtin(workgroup_id) id: vec3u) { a[0].x += arrayLength(&a); var v: array<f32, 2>= array(1, 2); }`)
	f.Fuzz(func(t *testing.T, source string) {
		p, err := NewProgram("f.wgsl", source)
		if err == nil {
			segments := make([]int, len(p.Arrays))
			for i := range segments {
				segments[i] = 2
			}
			var code string
			if code, err = p.Bind(segments); err == nil {
				err = p.Explain(source, code, func(string) string { return "" })
			}
		}
		if fault, ok := errors.AsType[*Error](err); !ok || fault.Column < 1 {
			t.Errorf("%v has no place", err)
		}
	})
}
