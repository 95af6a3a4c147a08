package las

import (
	"cmp"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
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
		AdjustedGPSTime: r.Encoding&adjustedGPSTimeBit != 0 || r.hasTimeOffset(),
		Scale:           r.Scale,
		Offset:          r.Offset,
	}, failure
}

func (w *writer) addGeoreference(reference geom.Georeference) (lost []string) {
	modern := w.PointFormat >= firstModernFormat
	if modern && reference.WKT == "" && len(reference.GeoKeys) > 0 { // Readers of these point formats ignore the keys.
		var isWhole bool
		if reference.WKT, isWhole = crs.TextOfKeys(&reference); !isWhole {
			lost = append(lost, "the coordinate system as WKT (its GeoTIFF keys are kept)")
		}
	}
	w.addOwnRecord(geoKeysKey, record.Bytes(reference.GeoKeys))
	w.addOwnRecord(geoDoublesKey, record.Bytes(reference.GeoDoubles))
	w.addOwnRecord(geoASCIIKey, []byte(reference.GeoASCII))
	if reference.WKT != "" {
		w.addOwnRecord(wktKey, []byte(reference.WKT+"\x00"))
	}
	// The bit picks between the two forms. Older point formats default to the keys, and newer ones to the text.
	if modern || (reference.WKT != "" && len(reference.GeoKeys) == 0) {
		w.Encoding |= wktBit
	}
	if reference.AdjustedGPSTime {
		w.Encoding |= adjustedGPSTimeBit
	}
	return lost
}
