package geom

// LASMetadata is what a LAS file states besides its points and their coordinate system.
type LASMetadata struct {
	// SourceID names the file's flight line or other source, and ProjectID its project.
	SourceID  uint16
	ProjectID [16]byte
	// System names the hardware or the process that made the points.
	System string
	// Day, counted from 1, and Year are when the file was made.
	Day, Year uint16
	// SyntheticReturns says that the return numbers were made up.
	SyntheticReturns bool
	// ExternalWaveforms says that waveforms lie in a .wdp file beside this one.
	ExternalWaveforms bool
	// TimeShift, with AdjustedGPSTime, is the seconds to add to each time to get adjusted GPS time.
	// LAS 1.5 allows whole millions of them.
	TimeShift float64
	// Records are the variable-length records that no other field stands for.
	Records []LASRecord
}

// LASRecord is a variable-length record.
type LASRecord struct {
	User        string
	ID          uint16
	Description string
	Data        []byte
	// Extended says that it follows the points.
	Extended bool
}
