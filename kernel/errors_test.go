package kernel_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/kernel"
	"github.com/voxcast/voxcast/tensor"
)

func requireError(t *testing.T, err error, line int, words string) {
	t.Helper()
	fault, ok := errors.AsType[*kernel.Error](err)
	if !ok || fault.Line != line || !strings.Contains(fault.Message, words) || strings.Contains(err.Error(), "\n") ||
		!strings.Contains(err.Error(), fmt.Sprintf("user.wgsl:%d:%d: ", line, fault.Column)) {
		t.Errorf("got %v; want line %d and %q", err, line, words)
	}
}

// onLine3 returns a function with a statement on that line.
func onLine3(statement string) string {
	return "fn compute(i: u32) -> f32 { /* é\r\n */ var a = 1.0;\r\n" + statement + "\r\n  a += 1.0;\r\n  return a;\r\n}"
}

func joined(count int, format string) string {
	return strings.Join(tabulate(count, func(i int) string { return fmt.Sprintf(format, i+1, i) }), "")
}

const idle = "\nfn compute(i: u32) {}"

var faults = []struct {
	source string
	line   int
	words  string
}{
	{"", 1, "no function named compute"},
	{"\nfn calculate(i: u32) -> f32 { return 1.0; }", 2, "no function named compute"},
	{"\nreturn 1.0;", 2, "expected a declaration"},
	{"\nfn compute(i: i32) -> f32 { return 1.0; }", 2, "one u32"},
	{"\nfn compute() -> f32 { return 1.0; }", 2, "one u32"},
	{"fn compute(i: u32)\n-> vec3f { return vec3f(); }", 2, "must return f32"},
	{idle + idle, 3, "twice"},
	{"\nfn compute(i: u32) -> f32 { let a = 1; }", 2, "without returning"},
	{"\n\nf\x00n\x00", 3, "UTF-8"},
	{"\nfn \xff", 2, "UTF-8"},
	{"\n/* /* */" + idle, 2, "never closed"},
	{strings.Repeat(" ", 1<<20), 1, "KiB"},
	{onLine3("a = b;"), 3, "`b`"},
	{onLine3("a = (1.0;"), 6, "partner"},
	{onLine3("a = “1”;"), 3, "expected"},
	{onLine3("return a * i;"), 3, "f32 and u32"},
	{onLine3("if a { a = 2.0; }"), 3, "condition"},
	{onLine3("if a > 1.0 { return i; }"), 3, "return type"},
	{onLine3("a = position(i).w;"), 3, "out of bounds"},
	{onLine3("a = position(a).x;"), 3, "Argument"},
	{onLine3("a = dpdx(a);"), 3, "forbidden"},
	{onLine3("a = compute(i);"), 3, "recursion"},
	{onLine3("workgroupBarrier();"), 3, "entry point"},
	{onLine3("device is lost; Not enough memory;"), 3, "expected"},
	{onLine3("let voxcast_item = 1;"), 3, "reserved"},
	{onLine3("var big: array<f32, 100000000>;"), 3, "thread can hold"},
	{onLine3("a = f32(sign(i));"), 3, "signed integers"},
	{onLine3("let none = array<f32>();"), 3, "a length"},
	{onLine3("let a0 = array(a, a);" + joined(30, "let a%d = array(a%d, a%[2]d);")), 3, "thread can hold"},
	{onLine3("a = f32(firstLeadingBit(u64(i)));"), 3, "64-bit"},
	{onLine3("a = f32(sin(f32(i) * 1.0lf));"), 3, "64-bit"},
	{idle + "\nvar<workgroup> none: array<u32>;", 3, "a length"},
	{onLine3("a = " + strings.Repeat("(", 20_000) + "a" + strings.Repeat(")", 20_000) + ";"), 3, "nested"},
	{onLine3("a = " + strings.Repeat("a+", 30_000) + "a;"), 3, "too long"},
	{onLine3("a = " + strings.Repeat("- ", 30_000) + "a;"), 3, "too long"},
	{onLine3(strings.Repeat("if a>1 {} else ", 5000) + "{}"), 3, "too long"},
	{idle + "\nfn f0() {}" + joined(40, "fn f%d() { f%d(); f%[2]d(); }"), 3, "too large"},
	{idle + "\nconst c0 = 1;" + joined(4000, "const c%d = c%d;"), 3, "too large"},
	{idle + "\nvar<storage> class: array<f32>;", 3, "reserved"},
	{idle + "\nvar<storage> a: array<vec3f>;", 3, "pads"},
	{idle + "\nvar<storage> a: f32;", 3, "array<T>"},
	{idle + "\nvar<storage, write> a: array<f32>;", 3, "read_write"},
	{idle + "\nvar picture: texture_2d<f32>;", 3, "var<storage>"},
	{idle + "\noverride n: u32;", 3, "give it a value"},
	{idle + "\nvar<uniform> on: bool;", 3, "f32, i32 or u32"},
	{idle + "\nvar<uniform> table: array<vec4f, 33>;", 3, "128 numbers"},
	{"var<uniform> n: u32;\nfn compute(i: u32) { n = 1u; }", 2, "cannot be changed"},
	{"var<storage> a: array<f32>;\nfn compute(i: u32) {\n a[i] = 1.0; }", 3, "store"},
	{idle + "\n" + joined(65, "var<storage> a%d_%d: array<f32>;"), 3, "arrays"},
	{idle + "\nvar<workgroup> small: u32;\nvar<workgroup> large: array<vec3f, 1 << 16>;", 4, "workgroup memory"},
	{"\n@compute @workgroup_size(4096) fn main() {}", 2, "threads"},
	{"\n@compute @workgroup_size(8, 8) fn main() {}", 2, "one row"},
	{"\n@compute fn main() {}", 2, "workgroup_size"},
	{"@compute @workgroup_size(8) fn main(\n@builtin(workgroup_id) id: u32) {}", 2, "vec3<u32>"},
	{"\n@fragment fn main() {}", 2, "@compute"},
}

func TestFaultsHaveTheUsersLineAndSpoilNothing(t *testing.T) {
	devicetest.EachGPU(t, func(t *testing.T, dev *engine.Device) {
		for _, fault := range faults {
			_, err := kernel.Compile(t.Context(), dev, "user.wgsl", fault.source)
			requireError(t, err, fault.line, fault.words)
		}
		_, err := kernel.Compile(t.Context(), dev, "user.wgsl", "var<storage> é: array<f32>; /* ü */ fn compute(i: u32) { _ = arrayLength(&é) + nothing; }")
		if fault, _ := errors.AsType[*kernel.Error](err); fault == nil || fault.Column != 80 {
			t.Errorf("got %v, not column 80", err)
		}
		if bindings := dev.Info().Limits.StorageBindings; bindings < 64 {
			_, err = kernel.Compile(t.Context(), dev, "user.wgsl", joined(bindings+2, "var<storage> a%d_%d: array<f32>;\n")+idle)
			requireError(t, err, bindings+1, "arrays")
		}
		requireScaling(t, dev, 300)
	})
}

func TestWhatIsJustWithinTheLimitsCompiles(t *testing.T) {
	dev := devicetest.Segmented(t)
	for _, statement := range []string{
		"a = " + strings.Repeat("a+", 390) + "a;", "a = " + strings.Repeat("-(", 46) + "a" + strings.Repeat(")", 46) + ";",
		strings.Repeat("if a>1 {} else ", 190) + "{}", "var big: array<f32, 2048>; big[i] = a; a = big[i / 2u];",
	} {
		compile(t, dev, onLine3(statement))
	}
}

func TestWrongArguments(t *testing.T) {
	dev := devicetest.Segmented(t)
	k, floats := compile(t, dev, scaling), upload(t, dev, []float32{1})
	var b *tensor.Array[float32]
	run := func(name string, value any) error {
		args := kernel.Args{"a": floats, "b": kernel.Zeros(&b, 1), "scale": 1}
		args[name] = value
		_, err := k.Run(t.Context(), 1, args)
		return err
	}
	requireError(t, run("a", nil), 2, "nothing is bound")
	requireError(t, run("a", []float32{1}), 2, "give a tensor")
	requireError(t, run("a", upload(t, dev, []int32{1})), 2, "holds f32, but is given int32")
	requireError(t, run("a", kernel.Zeros(&b, 1)), 2, "read_write")
	requireError(t, run("b", floats), 3, "kernel.Zeros")
	requireError(t, run("scale", nil), 4, "no value")
	requireError(t, run("scale", "1"), 4, "takes numbers")
	requireError(t, run("scale", []int{1, 2}), 4, "is given 2")
	requireError(t, run("scale", 1e300), 4, "cannot hold")
	requireError(t, run("sacle", 1), 5, `"sacle"`)
	cpu := closeAtEnd(t, must(engine.Open(t.Context(), engine.Options{Device: "cpu"})))
	closed := upload(t, dev, []float32{1})
	_ = closed.Close()
	_, onCPU := kernel.Compile(t.Context(), cpu, "user.wgsl", scaling)
	for err, want := range map[error]error{run("a", closed): engine.ErrClosed, run("b", kernel.Zeros(&b, 1<<40, 1<<40)): engine.ErrTooLarge, onCPU: engine.ErrUnsupported} {
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	for _, err := range []error{run("a", upload(t, cpu, []float32{1})), run("a", (*tensor.Array[float32])(nil)), run("b", kernel.Output{}), run("b", kernel.Zeros(&b, -1))} {
		if err == nil || b != nil {
			t.Errorf("got %v and the output %v", err, b)
		}
	}
	_, err := compile(t, dev, "\nvar<uniform> n: u32;"+idle).Run(t.Context(), 1, kernel.Args{"n": -1})
	requireError(t, err, 2, "cannot hold -1")
	_, err = compile(t, dev, "fn compute(i: u32) {\n_ = position(i); }").Run(t.Context(), 1, nil)
	requireError(t, err, 2, "kernel.Cloud")
	_, err = k.AddColumn(t.Context(), geom.NewCloud([]float32{1, 2, 3}), "value", nil)
	requireError(t, err, 5, "-> f32")
}

// The runtime ends the process on some input, so whatever passes our checks goes to its compiler too.
func FuzzCompile(f *testing.F) {
	f.Add(scaling)
	for _, fault := range faults {
		if len(fault.source) < 200 {
			f.Add(fault.source)
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		_, err := kernel.Compile(t.Context(), devicetest.Segmented(t), "user.wgsl", source)
		if fault, ok := errors.AsType[*kernel.Error](err); err != nil && (!ok || fault.Line < 1 || fault.Line > len(source)+1 || fault.Column < 1) {
			t.Errorf("%v has no place", err)
		}
	})
}
