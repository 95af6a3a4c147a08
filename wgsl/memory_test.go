package wgsl_test

import (
	"cmp"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/internal/compute/gpu"
)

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
func TestEveryVariantFitsTheDefaultWorkgroupMemory(t *testing.T) {
	declaration := regexp.MustCompile(`var<workgroup> \w+: (?:array<)?(atomic<u32>|[iuf]32|vec4[uf])(?:, (.+)>)?;`)
	most := int64(0)
	for _, v := range variants(t) {
		arrays := declaration.FindAllStringSubmatch(v.whole, -1)
		if len(arrays) != strings.Count(v.whole, "var<workgroup>") {
			t.Errorf("%v has workgroup memory that this test cannot measure", v)
		}
		bytes := int64(0)
		for _, array := range arrays {
			bytes += map[bool]int64{false: 4, true: 16}[strings.HasPrefix(array[1], "vec4")] * evaluate(t, v.whole, cmp.Or(array[2], "1u"))
		}
		limit := int64(gpu.RoomyBytes)
		if !strings.Contains(v.Defines, "ROOMY") {
			limit, most = 16<<10, max(most, bytes)
		}
		if bytes > limit {
			t.Errorf("%v takes %d bytes", v, bytes)
		}
	}
	if most != 16<<10 {
		t.Errorf("the largest kernel measured %d bytes, but the sort takes all 16 KiB", most)
	}
}
