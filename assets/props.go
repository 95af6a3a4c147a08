package assets

import "github.com/voxcast/voxcast/geom"

// house has a gabled roof whose ridge runs along its longer side.
func house(base, half geom.Vec3, wall, roof uint32) []surface {
	const overhang = 0.5
	along, across := geom.Vec3{half[0], 0, 0}, geom.Vec3{0, half[1], 0}
	if half[1] > half[0] {
		along, across = across, along
	}
	top, rise := base.Add(above(half[2])), above(0.85*across.Length())
	ridge := top.Add(rise)
	length := along.Scale(1 + overhang/along.Length())
	masonry := walls(base, half)
	var tiles []triangle
	for _, side := range []float64{-1, 1} {
		gable := top.Add(along.Scale(side))
		masonry = append(masonry, triangle{gable.Add(rise), gable.Sub(across), gable.Add(across)})
		eave := ridge.Add(across.Scale(side).Sub(rise).Scale(1 + overhang/across.Length()))
		tiles = append(tiles, quad(ridge.Sub(length), ridge.Add(length), eave.Add(length), eave.Sub(length))...)
	}
	chimney := block(ridge.Add(along.Scale(0.5)).Add(above(-0.5)), geom.Vec3{0.4, 0.4, 1.5})
	return []surface{{masonry, facade(base, half, wall)}, {tiles, mottled(roof, 0.06)}, {chimney, plain(0x9a6a55)}}
}

func church(base geom.Vec3) []surface {
	const stone, copper = 0xefe6d2, 0x4fa391
	tower, half := base.Add(geom.Vec3{-6.5, 0, 0}), geom.Vec3{2.25, 2.25, 15}
	spire := cone(corners(tower, half.Scale(1.2), half[2]), tower.Add(above(23)))
	return append(house(base, geom.Vec3{5, 3.5, 6}, stone, copper),
		surface{walls(tower, half), facade(tower, half, stone)}, surface{spire, mottled(copper, 0.05)})
}

func fountain(base geom.Vec3) []surface {
	rim, water := base.Add(above(0.7)), base.Add(above(0.45))
	return []surface{
		{loft(circle(base, 2.3), circle(rim, 2.1)), plain(0xe8e2d4)},
		{cone(circle(water, 2), water), plain(0x58b4e4)},
		{cone(circle(water, 0.5), base.Add(above(3))), plain(0xdcf1fb)},
	}
}

func bridge(center geom.Vec3) []surface {
	const reach = riverHalfWidth + 4
	parts := []surface{{block(center.Add(above(-0.3)), geom.Vec3{reach, roadHalfWidth, 0.35}), roadPaint}}
	for _, side := range []float64{-1, 1} {
		parapet := center.Add(geom.Vec3{0, side * (roadHalfWidth + 0.4), -0.4})
		stone := append(block(parapet, geom.Vec3{reach, 0.4, 1.4}),
			block(parapet.Add(above(waterLevel)), geom.Vec3{0.6, 0.8, 3.2})...)
		parts = append(parts, surface{stone, mottled(0xd3c7b0, 0.06)})
	}
	return parts
}

func trunk(base geom.Vec3, height float64) surface {
	return surface{walls(base, geom.Vec3{0.2, 0.2, height}), plain(0x6d4c32)}
}

func broadleaf(base geom.Vec3, radius float64, leaves uint32) []surface {
	crown := base.Add(above(1.5 + radius))
	foliage := append(ball(crown, radius), ball(crown.Add(geom.Vec3{0.5, -0.4, -0.3}.Scale(radius)), 0.65*radius)...)
	return []surface{trunk(base, 2), {foliage, mottled(leaves, 0.1)}}
}

func conifer(base geom.Vec3, radius float64) []surface {
	var needles []triangle
	for tier := range 3 {
		skirt := base.Add(above(1 + 0.9*radius*float64(tier)))
		needles = append(needles, cone(circle(skirt, radius*(1-0.24*float64(tier))), skirt.Add(above(1.7*radius)))...)
	}
	return []surface{trunk(base, 1.5), {needles, mottled(0x2f7a4d, 0.1)}}
}

// car points along x.
func car(base geom.Vec3, body uint32) []surface {
	cabin, half := base.Add(geom.Vec3{-0.2, 0, 1}), geom.Vec3{1, 0.75, 0.5}
	return []surface{
		{block(base.Add(above(0.25)), geom.Vec3{2, 0.85, 0.75}), plain(body)},
		{walls(cabin, half), plain(0x2b3d50)},
		{block(cabin.Add(above(0.55)), geom.Vec3{1, 0.75, 0.1}), plain(body)},
	}
}
