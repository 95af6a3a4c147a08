package assets

import "github.com/voxcast/voxcast/geom"

// The classes that the demo uses, with their numbers in LAS files.
const (
	classOther    = 1
	classGround   = 2
	classCrop     = 3
	classTree     = 5
	classBuilding = 6
	classWater    = 9
	classRoad     = 11
	classBridge   = 17
)

// An object is surfaces, and the class of a point on them.
type object struct {
	surfaces []surface
	class    func(p geom.Vec3) uint8
}

func all(class uint8, surfaces []surface) object {
	return object{surfaces, func(geom.Vec3) uint8 { return class }}
}

func groundClass(p geom.Vec3) uint8 {
	switch x, y := p[0], p[1]; {
	case riverDistance(x, y) < riverHalfWidth+0.3:
		return classWater
	case roadDistance(x, y) < roadHalfWidth:
		return classRoad
	case inField(x, y):
		return classCrop
	}
	return classGround
}

// intensity is the strength of a return, over 16 bits. The laser is infrared, in which leaves are bright and water black.
func intensity(color geom.Vec3, class uint8) uint16 {
	reflectance := 0.8 * color.Dot(geom.Vec3{0.6, 0.3, 0.1})
	switch class {
	case classWater:
		reflectance *= 0.1
	case classTree, classCrop:
		reflectance = 0.4 + 0.6*reflectance
	}
	return uint16(65535 * min(reflectance, 1))
}
