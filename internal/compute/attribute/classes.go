package attribute

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// classNames are those of LAS 1.4, with the two that only earlier versions define.
var classNames = map[float64]string{
	0: "Never classified", 1: "Unclassified", 2: "Ground", 3: "Low vegetation", 4: "Medium vegetation", 5: "High vegetation",
	6: "Building", 7: "Low noise", 8: "Model key point", 9: "Water", 10: "Rail", 11: "Road surface", 12: "Overlap",
	13: "Wire guard", 14: "Wire conductor", 15: "Transmission tower", 16: "Wire connector", 17: "Bridge deck",
	18: "High noise", 19: "Overhead structure", 20: "Ignored ground", 21: "Snow", 22: "Temporal exclusion",
}

// ClassName returns what a value of "classification" stands for, or "" if LAS does not say.
func ClassName(class float64) string { return classNames[class] }

// Classification is the name of the attribute that holds those classes.
const Classification = "classification"

// WithClassification returns a schema that has one, which is of uint8 if it is new, or says why it cannot.
func WithClassification(in *geom.Cloud) (*geom.Cloud, error) {
	out := *in
	at := Find(in.Attributes, Classification)
	if at < 0 {
		if slices.ContainsFunc(in.Attributes, func(a geom.NamedArray) bool { return a.Name == Classification }) {
			return nil, errors.New("the classification is text; rename it, or give it as the numbers of LAS")
		}
		out.Attributes = append(slices.Clip(in.Attributes), geom.NamedArray{Name: Classification, Array: geom.NewArray([]uint8{}, 0)})
	} else if width := record.Width(in.Attributes[at].Shape); width != 1 {
		return nil, fmt.Errorf("%s has %d values for each point, and a class is one; rename it", in.Attributes[at].Name, width)
	}
	return &out, nil
}

// ClassBits returns a class as it is stored in some type.
func ClassBits(class uint8, stored record.Type) uint64 {
	switch stored {
	case record.Float32:
		return uint64(math.Float32bits(float32(class)))
	case record.Float64:
		return math.Float64bits(float64(class))
	}
	return uint64(class)
}
