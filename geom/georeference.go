package geom

// Georeference says what a cloud's coordinates and times mean on Earth, and how they were stored, as its file stated it.
// Any field may be empty. Clouds from one file share it, so change a copy.
type Georeference struct {
	// WKT is the coordinate system as well-known text, if the file has it in that form.
	WKT string
	// GeoKeys, GeoDoubles and GeoASCII are the coordinate system as GeoTIFF's key directory and its two lists of parameters.
	GeoKeys    []uint16
	GeoDoubles []float64
	GeoASCII   string
	// Unit and HeightUnit name the units of x and y and of z, if something other than the coordinate system states them:
	// "metre", "foot", "US survey foot", "millimetre", "centimetre", "kilometre" or "degree".
	Unit, HeightUnit string
	// AdjustedGPSTime says that times are GPS seconds less a billion, and not seconds of the week.
	AdjustedGPSTime bool

	// Scale and Offset made each coordinate from a stored integer, as integer*Scale + Offset.
	Scale, Offset Vec3
	// Computed says that the coordinates were worked out from stored ones, and have no more true digits than Scale gives.
	// LAS then rounds them to it, where it would otherwise look for a scale that keeps every digit.
	Computed bool
	// EightBitColor says that white was stored as 255, although the fields had room for 65535.
	EightBitColor bool

	// LAS is the rest of a LAS file's header and records.
	LAS LASMetadata
}

// System returns the coordinate system and the units alone, for geometry that was derived from a cloud. It is nil if there is none.
func (g *Georeference) System() *Georeference {
	if g == nil || g.WKT == "" && len(g.GeoKeys) == 0 && g.Unit == "" && g.HeightUnit == "" {
		return nil
	}
	return &Georeference{WKT: g.WKT, GeoKeys: g.GeoKeys, GeoDoubles: g.GeoDoubles, GeoASCII: g.GeoASCII, Unit: g.Unit, HeightUnit: g.HeightUnit}
}
