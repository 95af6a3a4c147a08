package main

import (
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"strconv"
)

const (
	scale   = 0.01
	density = 10 // points a square metre
)

var offset = [3]float64{500_000, 4_000_000, 0}

// cloud is a square of made-up land. Each point follows from its index alone, and y never falls as the index rises.
type cloud struct {
	points int
	side   float64
	town   bool
}

type point struct {
	steps     [3]int32 // of the scale, from the offset
	intensity uint16
}

func (p point) position(axis int) float64 {
	return float64(float64(p.steps[axis])*scale) + offset[axis]
}

func parseCloud(name string) (cloud, error) {
	match := regexp.MustCompile(`^(survey|town)-([1-9]\d{0,8})([kMB]?)$`).FindStringSubmatch(name)
	if match == nil {
		return cloud{}, fmt.Errorf("there is no cloud %q; name one such as survey-10M or town-1B", name)
	}
	points, _ := strconv.Atoi(match[2]) // the pattern allows only a number
	if points *= map[string]int{"": 1, "k": 1e3, "M": 1e6, "B": 1e9}[match[3]]; points > math.MaxUint32 {
		return cloud{}, fmt.Errorf("%s has more points than LAS 1.2 can count", name)
	}
	return cloud{points: points, side: math.Sqrt(float64(points) / density), town: match[1] == "town"}, nil
}

// hash is the SplitMix64 generator's output for a counter.
func hash(x uint64) uint64 {
	x = (x + 1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func fraction(word uint64) float64 { return float64(uint32(word)) / (1 << 32) }

func ground(x, y float64) float64 { return 25 + 20*math.Sin(x/50)*math.Cos(y/70) }

func (c cloud) point(index int) point {
	a, b := hash(2*uint64(index)), hash(2*uint64(index)+1)
	x, y := c.side*fraction(a), c.side*float64(index)/float64(c.points)
	z := ground(x, y)
	if c.town {
		z = townSurface(x, y, z, fraction(b>>32))
	}
	z += 0.1 * fraction(a>>32)
	return point{[3]int32{int32(x/scale + 0.5), int32(y/scale + 0.5), int32(z/scale + 0.5)}, uint16(b % 4096)}
}

// townSurface gives each lot of 40 m a flat roof and a round stand of trees, each on a fifth of its area.
func townSurface(x, y, z, chance float64) float64 {
	const lot, cover, throughTrees = 40, 40 * 40 / 5, 0.3
	west, south := lot*math.Floor(x/lot), lot*math.Floor(y/lot)
	switch u, v := x-west, y-south; {
	case u >= 2 && u < 22 && v >= 2 && v < 18:
		return ground(west+12, south+10) + 8 + 10*fraction(hash(uint64(west)<<32|uint64(south)))
	case (u-29)*(u-29)+(v-29)*(v-29) < cover/math.Pi && chance > throughTrees:
		return z + 3 + 12*(chance-throughTrees)/(1-throughTrees)
	}
	return z
}

// shuffled returns the index at a place of a random order. A Feistel network permutes the numbers of as many bits, and
// is applied again until the result is an index.
func (c cloud) shuffled(place int) int {
	half := (bits.Len(uint(c.points-1)) + 1) / 2
	mask := uint64(1)<<half - 1
	for {
		left, right := uint64(place)>>half, uint64(place)&mask
		for round := range uint64(4) {
			left, right = right, left^hash(right<<2|round)&mask
		}
		if place = int(left<<half | right); place < c.points {
			return place
		}
	}
}
