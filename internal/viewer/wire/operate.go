package wire

// Operate has the keys of the requests that run an operation or a function on a layer.
type Operate struct {
	Operation string    `json:"operation,omitzero"` // operate
	Options   []Setting `json:"options,omitzero"`   // operate
	With      []int     `json:"with,omitzero"`      // operate
	Shader    string    `json:"shader,omitzero"`    // shade
}

// Setting fills a Field with a layer, or else with text.
type Setting struct {
	Name  string `json:"name"`
	Text  string `json:"text,omitzero"`
	Layer int    `json:"layer,omitzero"`
}

// Forms lists the operations that give a layer.
type Forms struct {
	Envelope
	Forms []Form `json:"forms"`
}

// Form describes an operation.
type Form struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// TakesMore says that further layers may follow the first.
	TakesMore bool    `json:"takes_more"`
	Fields    []Field `json:"fields"`
}

// Field describes an option.
type Field struct {
	Name string `json:"name"`
	Help string `json:"help"`
	// Value is what Help calls the value.
	Value string `json:"value"`
	// Kind is "switch", or an op.Filling.
	Kind    string   `json:"kind"`
	Choices []string `json:"choices,omitzero"`
	// Usual says that the command's synopsis has it, and Repeats that it may be given several times.
	Required bool `json:"required"`
	Usual    bool `json:"usual"`
	Repeats  bool `json:"repeats"`
}

// Made tells of the operation that a layer comes from.
type Made struct {
	Operation string `json:"operation"`
	// Stage is what it is doing, until it has a Summary.
	Stage   string `json:"stage"`
	Summary string `json:"summary"`
	// File is a name for the result, without an extension.
	File string `json:"file"`
	// Formats are the extensions that the result can be saved with, the usual one first.
	Formats []string `json:"formats"`
}

// Operated answers an operation whose result shows.
type Operated struct {
	Envelope
	Layer    int      `json:"layer"`
	Summary  string   `json:"summary"`
	Warnings []string `json:"warnings"`
}

// Shaded answers a function.
type Shaded struct {
	Envelope
	// Fault is nil if the function now colours the layer.
	Fault *Fault `json:"fault"`
}

// Fault is a mistake in WGSL. Lines and columns count from 1.
type Fault struct {
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}
