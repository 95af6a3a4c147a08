package las

import (
	"cmp"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

var (
	wktKey = recordKey{"LASF_Projection", 2112}
	// oldWKTKey is where libLAS put the text before LAS had a place for it.
	oldWKTKey     = recordKey{"liblas", 2112}
	geoKeysKey    = recordKey{"LASF_Projection", 34735}
	geoDoublesKey = recordKey{"LASF_Projection", 34736}
	geoASCIIKey   = recordKey{"LASF_Projection", 34737}
)

func (r *reader) georeference(found records) (*geom.Georeference, error) {
	var failure error
	content := func(key recordKey) []byte {
		content, err := found.last(key)
		failure = cmp.Or(failure, err)
		return content
	}
	return &geom.Georeference{
		WKT:             cmp.Or(cString(content(wktKey)), cString(content(oldWKTKey))),
		GeoKeys:         record.DecodeAll(record.Uint16, content(geoKeysKey)).([]uint16),
		GeoDoubles:      record.DecodeAll(record.Float64, content(geoDoublesKey)).([]float64),
		GeoASCII:        string(content(geoASCIIKey)),
		AdjustedGPSTime: r.Encoding&adjustedGPSTimeBit != 0,
		Scale:           r.Scale,
		Offset:          r.Offset,
	}, failure
}

func (w *writer) addGeoreference(reference geom.Georeference) {
	w.addRecord(geoKeysKey, record.Bytes(reference.GeoKeys))
	w.addRecord(geoDoublesKey, record.Bytes(reference.GeoDoubles))
	w.addRecord(geoASCIIKey, []byte(reference.GeoASCII))
	if reference.WKT != "" {
		w.addRecord(wktKey, []byte(reference.WKT+"\x00"))
	}
	// The bit picks between the two forms. Older point formats default to the keys, and newer ones to the text.
	hasKeys, hasText, modern := len(reference.GeoKeys) > 0, reference.WKT != "", w.PointFormat >= firstModernFormat
	if (hasText && !hasKeys) || (modern && (hasText || !hasKeys)) {
		w.Encoding |= wktBit
	}
	if reference.AdjustedGPSTime {
		w.Encoding |= adjustedGPSTimeBit
	}
}
