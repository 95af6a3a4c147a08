package layer

import (
	"slices"
	"testing"
)

func TestASeriesKeepsItsRampWhileThatServesAndGathersClasses(t *testing.T) {
	var series Series
	for _, step := range []struct {
		bulk, want span
		class      float64
		classes    []float64
	}{
		{span{3, 3}, span{3, 3}, 5, []float64{5}},
		{span{0, 10}, span{0, 10}, 2, []float64{2, 5}},
		{span{8, 40}, span{0, 10}, 5, []float64{2, 5}},
		{noSpan, span{0, 10}, 9, []float64{2, 5, 9}},
		{span{11, 12}, span{11, 12}, 2, []float64{2, 5, 9}},
		{span{0, 255}, span{0, 255}, 2, []float64{2, 5, 9}},
	} {
		got := series.steady(measure{by: "a"}, summary{whole: step.bulk, bulk: step.bulk, classes: []float64{step.class}}, fewClasses)
		if got.bulk != step.want || !slices.Equal(got.classes, step.classes) {
			t.Errorf("after %v, it has %v and %v", step.bulk, got.bulk, got.classes)
		}
	}
}
