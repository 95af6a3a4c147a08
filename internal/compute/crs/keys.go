package crs

import (
	"slices"
	"strings"

	"github.com/voxcast/voxcast/geom"
)

// GeoTIFF's keys.
const (
	modelKey, rasterKey, citationKey                             = 1024, 1025, 1026
	geographicKey, datumKey, meridianKey, geocentricUnitKey      = 2048, 2050, 2051, 2052
	angleUnitKey, ellipsoidKey, majorAxisKey, minorAxisKey       = 2054, 2056, 2057, 2058
	flatteningKey, meridianLongitudeKey                          = 2059, 2061
	projectedKey, projectionKey, methodKey, unitKey, unitSizeKey = 3072, 3074, 3075, 3076, 3077
	verticalKey, verticalDatumKey, verticalUnitKey               = 4096, 4098, 4099
	projectedCitationKey, verticalCitationKey                    = 3073, 4097
)

// Their values, and the tags of the lists that hold longer ones.
const (
	projectedModel, geographicModel, geocentricModel = 1, 2, 3
	userDefined                                      = 32767
	doublesTag, asciiTag                             = 34736, 34737
	entryLength                                      = 4
)

// keys are the values of a GeoTIFF key directory. Codes lacks those that say that there is none.
type keys struct {
	codes       map[uint16]int
	numbers     map[uint16]float64
	citation    string
	isProjected bool
}

func keysOf(reference *geom.Georeference) keys {
	k := keys{codes: map[uint16]int{}, numbers: map[uint16]float64{}}
	for entry := range slices.Chunk(reference.GeoKeys[min(entryLength, len(reference.GeoKeys)):], entryLength) {
		if len(entry) < entryLength || entry[0] == 0 {
			continue
		}
		key, place, count, value := entry[0], entry[1], int(entry[2]), int(entry[3])
		k.isProjected = k.isProjected || (key == projectedKey && value != 0) || (key == modelKey && value == projectedModel)
		switch {
		case place == doublesTag && value < len(reference.GeoDoubles):
			k.numbers[key] = reference.GeoDoubles[value]
		case place == asciiTag && key == citationKey && value+count <= len(reference.GeoASCII):
			k.citation = strings.TrimRight(reference.GeoASCII[value:value+count], "|\x00")
		case place == 0 && value != 0 && value != userDefined:
			k.codes[key] = value
		}
	}
	return k
}

func (k keys) isGeocentric() bool { return !k.isProjected && k.codes[modelKey] == geocentricModel }

func (k keys) isGeographic() bool {
	return !k.isProjected && !k.isGeocentric() && (k.codes[modelKey] == geographicModel || k.codes[geographicKey] != 0)
}
