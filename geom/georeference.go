package geom

// Georeference says what a cloud's coordinates mean on Earth, as its file stated it.
type Georeference struct {
	// WKT is the coordinate system as well-known text, if the file has it in that form.
	WKT string
}
