package shader

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func assemble(main string, defines ...string) (*Source, error) {
	return Assemble(fstest.MapFS{
		"main.wgsl":  {Data: []byte(main)},
		"lib/a.wgsl": {Data: []byte("const N = 2u; // a comment\r\n")},
	}, "main", defines)
}

func TestDirectives(t *testing.T) {
	source, err := assemble(`#include lib/a.wgsl
#include lib/a.wgsl
#if A
#if !B
only a
#else
a and b
#endif
#else
neither
#endif
  #unroll
  for (var i = 0u; i < N; i++) {
    use(i);
  }
`, "A", "SIZE=3")
	if err != nil {
		t.Fatal(err)
	}
	want := "const SIZE = 3u; const N = 2u; only a { let i = 0u; use(i); } { let i = 1u; use(i); }"
	if got := strings.Join(strings.Fields(source.text), " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for _, faulty := range []string{"#if A\n", "#include absent.wgsl", "#unroll\nloop {\n}", "#unroll\nfor (var i = 0u; i < n; i++) {\n}"} {
		if _, err := assemble(faulty); err == nil {
			t.Errorf("%q was accepted", faulty)
		}
	}
}

const buffers = `var<storage, read_write> a: array<vec2u>;
var<storage, read> b: array<u32>;
var<storage, read_write> c: array<atomic<u32>>;
`

// What the edited text computes is tested on a device, in package gpu.
func TestOnlyUsesOfSegmentedArraysAreRedirected(t *testing.T) {
	const untouched = `struct S { a: vec2u } fn g(a: vec2u) -> u32 { return a[0] + params.a[1] + aa[2] + b[3]; }
fn h() { for (var a = vec2(0u); a[0] < 2u; a[0]++) { let p = &a; } { let a = vec2(1u); use(a[1]); }`
	source, err := assemble(buffers + untouched + ` let a = a[b[0]]; use(a[1], k & atomicLoad(&c[2])); }`)
	if err != nil {
		t.Fatal(err)
	}
	text := source.Bind([]int{2, 1, 3})
	for _, want := range []string{
		untouched + " let a = segmented_load_a(u32(b[0])); use(a[1], k & segmented_atomicLoad_c(u32(2))); }",
		"@binding(3) var<storage, read_write> segmented_1_a:", "@binding(4) var<storage, read> b:", "default: { return atomicLoad(&segmented_2_c[at]); }",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s", want, text)
		}
	}
	if !strings.HasSuffix(source.Bind([]int{1, 1, 1}), source.text) {
		t.Error("arrays of one segment changed the text")
	}
}

var refusals = map[string]string{
	"fn f() { let p = &a[0]; }":                         "address",
	"fn f() { g(&(a[0].x)); }":                          "address",
	"fn f() { let p = &c[0]; atomicAdd(p, 1u); }":       "address",
	"fn f() { let p = &a; }":                            "only with an index",
	"fn f() { let x = (b)[0]; }":                        "only with an index",
	"fn f() { a[0][k] = 1u; }":                          "assign only to",
	"fn f() { (a[0]).x += 1u; }":                        "assign only to",
	"fn f() { for (; ; a[0].x++) {} }":                  "header",
	"fn segmented_f() {}":                               "reserved",
	"fn f() { /* a */ }":                                "comments",
	"fn f() { a[0) = 1u; }":                             "no partner",
	"fn f() {":                                          "no partner",
	"var<storage> d: array<u32>;":                       "declare a buffer as",
	"var<storage, read> d: Table;":                      "declare a buffer as",
	"var<storage, read> d: array<u32, 4>;":              "holds u32, 4",
	"alias T = Triple; var<storage, read> d: array<T>;": "holds Triple",
}

func TestWhatCannotBeSegmentedIsRefusedAtAssembly(t *testing.T) {
	for text, want := range refusals {
		if _, err := assemble(buffers + text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s gives %v, want one line with %q", text, err, want)
		}
	}
}

func FuzzSegmenting(f *testing.F) {
	for text := range refusals {
		f.Add(text)
	}
	f.Add("fn f() { a[b[0]].x += arrayLength(&a); for (a[1] = a[2]; ; a[3].y = atomicAdd(&c[4], 1u)) { a[5].x++; } }")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "#unroll") { // its bound may be huge
			return
		}
		source, err := assemble(buffers + text)
		if err != nil {
			return
		}
		if _, err := tokenize(source.Bind(slices.Repeat([]int{2}, len(source.Arrays)))); err != nil {
			t.Errorf("the segmented text is malformed: %v", err)
		}
	})
}
