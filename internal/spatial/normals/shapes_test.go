package normals

import (
	"math"
	"math/rand/v2"
)

// An oriented point is one of a surface, and the normal there. That is zero where either side will do.
type oriented struct{ place, normal vec }

type shape func(r *rand.Rand) oriented

func direction(r *rand.Rand) vec {
	return vec{r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}.unit()
}

func sphere(r *rand.Rand) oriented { n := direction(r); return oriented{n, n} }

func torus(r *rand.Rand) oriented {
	for {
		sinA, cosA := math.Sincos(2 * math.Pi * r.Float64())
		sinB, cosB := math.Sincos(2 * math.Pi * r.Float64())
		if n := (vec{cosA * cosB, sinA * cosB, sinB}); 1.3*r.Float64() < 1+0.3*cosB {
			return oriented{vec{cosA, sinA, 0}.plus(n.times(0.3)), n}
		}
	}
}

func box(edges ...float64) shape {
	return func(r *rand.Rand) oriented {
		axis := r.IntN(3)
		for r.Float64()*edges[axis] > min(edges[0], edges[1], edges[2]) {
			axis = r.IntN(3)
		}
		var place, normal [3]float64
		for i, edge := range edges {
			place[i] = edge * (r.Float64() - 0.5)
		}
		normal[axis] = math.Copysign(1, place[axis])
		place[axis] = normal[axis] * edges[axis] / 2
		return oriented{vecOf(place), vecOf(normal)}
	}
}

// terrain is even over the surface up to a slope of 4.
func terrain(height func(x, y float64) float64) shape {
	return func(r *rand.Rand) oriented {
		for {
			const step = 1e-6
			x, y := 2*r.Float64()-1, 2*r.Float64()-1
			z := height(x, y)
			if n := (vec{z - height(x+step, y), z - height(x, y+step), step}).unit(); 4*r.Float64()*n.z < 1 {
				return oriented{vec{x, y, z}, n}
			}
		}
	}
}

func (s shape) where(keeps func(p vec) bool) shape {
	return func(r *rand.Rand) oriented {
		for {
			if p := s(r); keeps(p.place) {
				return p
			}
		}
	}
}

func (s shape) moved(by vec) shape {
	return func(r *rand.Rand) oriented { p := s(r); return oriented{p.place.plus(by), p.normal} }
}

func (s shape) tilted() shape {
	z := vec{1, 2, 2}.unit()
	x, y := across(z)
	turn := func(v vec) vec { return x.times(v.x).plus(y.times(v.y)).plus(z.times(v.z)) }
	return func(r *rand.Rand) oriented { p := s(r); return oriented{turn(p.place), turn(p.normal)} }
}

func (s shape) noisy(deviation float64) shape {
	return func(r *rand.Rand) oriented {
		p := s(r)
		return oriented{p.place.plus(p.normal.times(deviation * r.NormFloat64())), p.normal}
	}
}

func (s shape) insideOut() shape {
	return func(r *rand.Rand) oriented { p := s(r); return oriented{p.place, p.normal.times(-1)} }
}

// clutter fills a ball, as leaves or strays do.
func clutter(radius float64) shape {
	return func(r *rand.Rand) oriented {
		return oriented{place: direction(r).times(radius * math.Cbrt(r.Float64()))}
	}
}

type share struct {
	shape
	weight float64
}

func mixture(shares ...share) shape {
	total := 0.0
	for _, s := range shares {
		total += s.weight
	}
	return func(r *rand.Rand) oriented {
		left, i := total*r.Float64(), 0
		for ; left > shares[i].weight && i < len(shares)-1; i++ {
			left -= shares[i].weight
		}
		return shares[i].shape(r)
	}
}

func isWithin(p, centre, edges vec) bool {
	o := p.minus(centre).abs()
	return o.x < edges.x/2 && o.y < edges.y/2 && o.z < edges.z/2
}

// town has a tower, a house whose upper floor overhangs, a roof without walls, and a tree that touches roof and ground.
func town() shape {
	blocks := [][2]vec{{{-0.5, -0.5, 0.3}, {0.4, 0.4, 1}}, {{0.4, 0.4, 0}, {0.3, 0.3, 0.5}}, {{0.4, 0.4, 0.33}, {0.7, 0.6, 0.2}}}
	ground := func(x, y float64) float64 { return 0.05 * math.Sin(3*x+y) }
	shares := []share{{terrain(ground), 4}}
	for _, b := range blocks {
		e := b[1]
		walls := box(e.x, e.y, e.z).moved(b[0])
		shares = append(shares, share{walls, 2 * (e.x*e.y + e.y*e.z + e.z*e.x)})
	}
	roof := terrain(func(x, _ float64) float64 { return 0.4 - 0.5*math.Abs(x) }).where(func(p vec) bool { return p.abs().x < 0.25 && p.abs().y < 0.25 })
	shares = append(shares, share{roof.moved(vec{0.5, -0.5, 0}), 0.3}, share{clutter(0.2).moved(vec{0.15, -0.5, 0.2}), 0.5})
	return mixture(shares...).where(func(p vec) bool {
		for _, b := range blocks {
			if isWithin(p, b[0], b[1].times(0.9999)) {
				return false
			}
		}
		return p.z >= ground(p.x, p.y)
	})
}

// roofs are seen from above, without walls. They are 100 of all heights, up to some six times the spacing of 12,000 points.
func roofs(r *rand.Rand) oriented {
	p := vec{10 * r.Float64(), 10 * r.Float64(), 0}
	if column, row := math.Floor(p.x), math.Floor(p.y); p.x-column < 0.6 && p.y-row < 0.6 {
		p.z = 0.006 * (10*row + column)
	}
	return oriented{p, vec{z: 1}}
}

var shapes = map[string]shape{
	"sphere":             sphere,
	"noisy sphere":       shape(sphere).noisy(0.02),
	"sphere with strays": mixture(share{sphere, 1}, share{clutter(5), 0.02}),
	"sphere with no top": shape(sphere).where(func(p vec) bool { return p.z < 0.7 }),
	"side of a sphere":   shape(sphere).where(func(p vec) bool { return p.x > 0.2*p.z }),
	"uneven sphere":      mixture(share{sphere, 1}, share{shape(sphere).where(func(p vec) bool { return p.z < -0.5 }), 3}),
	"torus":              torus,
	"box":                box(1, 2, 1.5),
	"plate":              box(2, 2, 0.08).tilted(),
	"level plate":        box(2, 2, 0.08),
	"objects":            mixture(share{sphere, 1}, share{shape(torus).tilted().moved(vec{x: 4}), 1}, share{box(1, 1, 1).moved(vec{z: -3}), 0.5}),
	"town on a map":      town().moved(mapPlace),
	"steep terrain":      terrain(func(x, y float64) float64 { return 0.5*math.Sin(7*x)*math.Cos(5*y) + x }),
	"roofs":              roofs,
	"valley":             terrain(func(x, y float64) float64 { return x*x + y*y }),
	"gorge":              terrain(func(x, _ float64) float64 { return 3 * math.Abs(x) }),
	"bowl":               shape(sphere).where(func(p vec) bool { return p.z < 0 }).insideOut(),
}

func (s shape) draw(count int, seed uint64) (places, normals []vec) {
	r := rand.New(rand.NewPCG(seed, 7))
	for range count {
		p := s(r)
		places, normals = append(places, p.place), append(normals, p.normal)
	}
	return places, normals
}
