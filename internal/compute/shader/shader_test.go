package shader

import (
	"go/constant"
	"go/token"
	"go/types"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/voxcast/voxcast/wgsl"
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

func TestOnlySegmentedArraysAreRedirected(t *testing.T) {
	source, err := assemble(`var<storage, read_write> a: array<u32>;
var<storage, read> b: array<u32>;
var<storage, read_write> c: array<atomic<u32>>;
fn f() { a[b[a[0]]] = a[1] + params.a[2] + aa[3]; if a[4] == 1 { atomicAdd(&c[a[5]], 1u); } }`)
	if err != nil {
		t.Fatal(err)
	}
	text := source.Bind([]int{2, 1, 3})
	for _, want := range []string{
		"{ a_store(b[a_load(0)], a_load(1) + params.a[2] + aa[3]); if a_load(4) == 1 { c_atomicAdd(a_load(5), 1u); } }",
		"@binding(3) var<storage, read_write> a_1:", "@binding(4) var<storage, read> b:", "default: { return atomicAdd(&c_2[at], value); }",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s", want, text)
		}
	}
}

// evaluate computes a WGSL constant expression, which Go can read once names and suffixes are gone.
func evaluate(t *testing.T, text, expression string) int64 {
	expression = regexp.MustCompile(`[A-Z_]+|\d+u`).ReplaceAllStringFunc(expression, func(word string) string {
		if definition := regexp.MustCompile(`const ` + word + ` = (.+);`).FindStringSubmatch(text); definition != nil {
			return constant.MakeInt64(evaluate(t, text, definition[1])).String()
		}
		return strings.TrimSuffix(word, "u")
	})
	result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, expression)
	if err != nil {
		t.Fatal(err)
	}
	value, _ := constant.Int64Val(result.Value)
	return value
}

// The runtime does not check this limit, and a driver's answer to passing it is anyone's guess.
func TestEveryKernelFitsTheDefaultWorkgroupMemory(t *testing.T) {
	declaration := regexp.MustCompile(`var<workgroup> \w+: array<(?:atomic<u32>|[iuf]32), (.+)>;`)
	files, err := fs.Glob(wgsl.Files(), "*/*.wgsl")
	if err != nil {
		t.Fatal(err)
	}
	files = slices.DeleteFunc(files, func(file string) bool { return strings.HasPrefix(file, "lib/") })
	most := int64(0)
	for _, file := range files {
		for _, defines := range []string{"SUBGROUPS WIDE DIMS=8", "WIDE DIMS=8"} {
			source, err := Assemble(wgsl.Files(), strings.TrimSuffix(file, ".wgsl"), strings.Fields(defines))
			if err != nil {
				t.Fatal(err)
			}
			arrays := declaration.FindAllStringSubmatch(source.text, -1)
			if len(arrays) != strings.Count(source.text, "var<workgroup>") {
				t.Errorf("%s has workgroup memory that this test cannot measure", file)
			}
			bytes := int64(0)
			for _, array := range arrays {
				bytes += 4 * evaluate(t, source.text, array[1])
			}
			if most = max(most, bytes); bytes > 16<<10 {
				t.Errorf("%s with %s takes %d bytes", file, defines, bytes)
			}
		}
	}
	if most != 16<<10 {
		t.Errorf("the largest kernel measured %d bytes, but the sort takes all 16 KiB", most)
	}
}

// Only a large input is in segments, so a kernel that reaches a buffer in another form would pass its own tests.
func TestEveryKernelReachesItsBuffersInFormsThatCanBeSegmented(t *testing.T) {
	var all strings.Builder
	files, _ := fs.Glob(wgsl.Files(), "*/*.wgsl")
	for _, file := range files {
		text, err := fs.ReadFile(wgsl.Files(), file)
		if err != nil {
			t.Fatal(err)
		}
		all.Write(text)
	}
	flags := regexp.MustCompile(`#if !?(\w+)`).FindAllStringSubmatch(all.String(), -1)
	variants := map[string]bool{"": true}
	for _, flag := range flags {
		variants[flag[1]] = true
	}
	unsupported := regexp.MustCompile(`\w+_load\((?:[^()]|\([^()]*\))*\)(?:\.\w+|\[\w+\])* *(?:(?:[-+*/%&|^]|<<|>>)?= |\+\+|--)|[^&]&\w+_load\(|\w_atomic(?:Store|CompareExchangeWeak)\(`)
	for _, file := range files {
		seen := map[string]bool{}
		for flag := range variants {
			source, err := Assemble(wgsl.Files(), strings.TrimSuffix(file, ".wgsl"), []string{flag, "DIMS=3"})
			if err != nil {
				t.Fatal(err)
			}
			if seen[source.text] {
				continue
			}
			seen[source.text] = true
			if fault := unsupported.FindString(source.Bind(slices.Repeat([]int{2}, len(source.Arrays)))); fault != "" {
				t.Errorf("%s %s becomes %q", file, flag, fault)
			}
		}
	}
}
