package op

import (
	"reflect"
	"regexp"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

// Filling says what can fill an option for a caller that may name no file.
type Filling string

// Each but ByText and ByWord is given with Step.Lend.
const (
	// OnlyByPath is that of every option that names a file, unless it is known to take something else.
	OnlyByPath Filling = ""
	ByText     Filling = "text"
	// ByWord takes one of Option.Choices, and no other text.
	ByWord Filling = "word"
	// ByData takes a cloud, a mesh or a grid, and ByDataOrNumber also a number as text.
	ByData         Filling = "data"
	ByDataOrNumber Filling = "data_or_number"
	// These take an array of shape [4,4], [N,2] and [N,12].
	ByMatrix  Filling = "matrix"
	ByPolygon Filling = "polygon"
	ByPoses   Filling = "poses"
	// BySource takes WGSL, as a string.
	BySource Filling = "wgsl"
)

var fillings = map[reflect.Type]Filling{
	reflect.TypeFor[Data[cloudFiles]]():     ByData,
	reflect.TypeFor[Data[distancePoints]](): ByData,
	reflect.TypeFor[Data[volumeBase]]():     ByDataOrNumber,
	reflect.TypeFor[Data[Matrix]]():         ByMatrix,
	reflect.TypeFor[Data[Polygons]]():       ByPolygon,
	reflect.TypeFor[Data[Shader]]():         BySource,
	reflect.TypeFor[Data[lidarModel]]():     ByWord,
}

var wordsForFiles = regexp.MustCompile(`(?i)file|dir|folder|path|glob|url`)

// Filling goes by the option's type, and by what its help calls its value.
func (o Option) Filling() Filling {
	switch filling, isKnown := fillings[o.Type()]; {
	case isKnown:
		return filling
	case o.Type() == reflect.TypeFor[Data[lateFile]]() && o.Name == "poses":
		return ByPoses
	case holdsPath(o.Type()) || wordsForFiles.MatchString(o.Value):
		return OnlyByPath
	case len(o.Words) > 0:
		return ByWord
	}
	return ByText
}

func holdsPath(t reflect.Type) bool {
	if t == reflect.TypeFor[Path]() || reflect.PointerTo(t).Implements(reflect.TypeFor[anyData]()) {
		return true
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return holdsPath(t.Elem())
	case reflect.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return holdsPath(f.Type) })
	}
	return false
}

// Choices are the texts that name no file, for an option that is filled ByWord.
func (o Option) Choices() []string {
	if o.Type() == reflect.TypeFor[Data[lidarModel]]() {
		return geom.LidarPresets()
	}
	return o.Words
}
