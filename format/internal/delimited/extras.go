package delimited

import (
	"fmt"
	"math"
	"slices"
)

// nameExtras finds normals, colours and intensity by their values. It returns a warning if it has had to choose.
func nameExtras(rest []*column) (guess string) {
	if len(rest) == 1 {
		rest[0].name = "intensity"
	}
	if normals := triples(rest, areUnitVectors); len(normals) == 1 {
		name(rest[normals[0]:], normalNames)
		rest = slices.Delete(rest, normals[0], normals[0]+3)
	}
	starts := triples(rest, func(triple []*column) bool { return areWhole(triple, math.MaxUint8) })
	if starts == nil && len(rest) <= 4 {
		starts = triples(rest, func(triple []*column) bool {
			isDim := func(c *column) bool { return c.isWhole(0, math.MaxUint8) }
			return areFractions(triple) || (areWhole(triple, math.MaxUint16) && (len(rest) == 3 || !slices.ContainsFunc(triple, isDim)))
		})
	}
	if len(starts) == 0 || (len(starts) > 1 && starts[0] > 1) {
		return ""
	}
	at := starts[0]
	if len(starts) > 1 {
		// Colour comes first in most files. Its channels rise and fall together, as an intensity or a label does not.
		const alike, clearly = 0.7, 0.2
		if later := likeness(rest[starts[1]:]); at == 0 && later > alike && later > likeness(rest)+clearly {
			at = starts[1]
		}
		guess = fmt.Sprintf(`names no columns, and %d to %d are taken for the colour; if they are not, add a first line such as "x y z intensity r g b"`,
			rest[at].index+1, rest[at+2].index+1)
	}
	if name(rest[at:], colorNames); at == 1 {
		rest[0].name = "intensity"
	}
	return guess
}

// triples returns the start of each three neighbouring columns that fit.
func triples(columns []*column, fits func([]*column) bool) (starts []int) {
	for at := 0; at+3 <= len(columns); at++ {
		if fits(columns[at : at+3]) {
			starts = append(starts, at)
		}
	}
	return starts
}

// likeness is the lesser correlation of the second column with the first and with the third.
func likeness(columns []*column) float64 {
	return min(correlation(columns[0].numbers, columns[1].numbers), correlation(columns[1].numbers, columns[2].numbers))
}

// correlation is 0 for values that do not vary, or are too few to tell.
func correlation(a, b []number) float64 {
	const enough = 8
	count := min(len(a), len(b))
	var sumA, sumB, squaresA, squaresB, products float64
	for i := range count {
		x, y := a[i].value, b[i].value
		sumA, sumB, squaresA, squaresB, products = sumA+x, sumB+y, squaresA+x*x, squaresB+y*y, products+x*y
	}
	n := float64(count)
	spread := (n*squaresA - sumA*sumA) * (n*squaresB - sumB*sumB)
	if count < enough || !(spread > 0) {
		return 0
	}
	return (n*products - sumA*sumB) / math.Sqrt(spread)
}

func areFractions(columns []*column) bool {
	return !slices.ContainsFunc(columns, func(c *column) bool { return !c.all(func(value float64) bool { return value >= 0 && value <= 1 }) })
}

func areWhole(columns []*column, most float64) bool {
	return !slices.ContainsFunc(columns, func(c *column) bool { return !c.isWhole(0, most) })
}

// areUnitVectors allows zero and NaN too, which stand for a normal that could not be estimated.
func areUnitVectors(triple []*column) bool {
	const tolerance = 0.02
	units := 0
	for i := range min(len(triple[0].numbers), len(triple[1].numbers), len(triple[2].numbers)) {
		length := math.Hypot(math.Hypot(triple[0].numbers[i].value, triple[1].numbers[i].value), triple[2].numbers[i].value)
		if math.Abs(length-1) < tolerance {
			units++
		} else if length > 0 {
			return false
		}
	}
	return units > 0
}
