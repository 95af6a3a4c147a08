package wire

// Filter says which of a layer's points are shown.
type Filter struct {
	// Hide has the classes that are switched off.
	Hide   []float64 `json:"hide"`
	Ranges []Range   `json:"ranges"`
}

// Range has its ends. One that is nil is open, or unknown.
type Range struct {
	Of  string   `json:"of"`
	Min *float64 `json:"min"`
	Max *float64 `json:"max"`
}

// Filterable is what a layer can be filtered by.
type Filterable struct {
	Envelope
	Layer   int     `json:"layer"`
	Classes []Class `json:"classes"`
	Ranges  []Range `json:"ranges"`
}

// Class has 0 points until they have been counted.
type Class struct {
	Value  float64 `json:"value"`
	Name   string  `json:"name"`
	Points int     `json:"points"`
}

// Reading tells a client how many points its request has read so far.
type Reading struct {
	Envelope
	Of     string `json:"of"`
	Points int    `json:"points"`
}

// Profile has the arrays dot and color.
type Profile struct {
	Envelope
	Points   int       `json:"points"`
	Stations []float64 `json:"stations"`
	Low      float64   `json:"low"`
	High     float64   `json:"high"`
}

// Volume has the keys of `voxcast volume --json`, and the base.
type Volume struct {
	Envelope
	Above       float64 `json:"above"`
	Below       float64 `json:"below"`
	Area        float64 `json:"area"`
	MissingArea float64 `json:"missing_area"`
	CellSize    float64 `json:"cell_size"`
	UsedGround  bool    `json:"used_ground"`
	Base        float64 `json:"base"`
}

// Exported is a file that waits to be fetched.
type Exported struct {
	Envelope
	Ticket string   `json:"ticket"`
	Name   string   `json:"name"`
	Points int      `json:"points"`
	Lost   []string `json:"lost"`
}
