package shader

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// The names of a Program's entry point, of its module, and of the arrays that it has beside the user's.
const (
	ProgramEntry = reserved + "main"
	ProgramLabel = reserved + "kernel"
	// ValuesArray holds the f32 values of all Columns, one component after another.
	ValuesArray = reserved + "values"
	// ResultArray takes what compute returns.
	ResultArray = reserved + "result"
)

// Program is a user's kernel. Its entry is either fn compute(i: u32), which is called for each item, or a @compute
// function, which sees one dispatch however the launch is cut. A Program is immutable.
type Program struct {
	// Source has the Buffers as its first Arrays, and then any of ValuesArray and ResultArray.
	Source
	// File names it in errors. Text is the user's, without comments.
	File, Text string
	Buffers    []Buffer
	Parameters []Parameter
	Columns    []Column
	// Entry is the place of the entry's name. HasResult says that it returns an f32.
	Entry     Place
	HasResult bool
	// Threads is the size of a workgroup.
	Threads int
	// ReadsOthers says that an item may read another point than its own.
	ReadsOthers bool

	threadsAt Place
	shared    []sharedVariable
	// unsegmented says, for each of Arrays, why it must fit one binding.
	unsegmented []error
	unbounded   error
	names       map[string]Place
}

// Buffer is a var<storage> of the user's. An element is Width values of the WGSL type Scalar.
type Buffer struct {
	Name, Scalar string
	Width        int
	Writable     bool
	At           Place
}

// Parameter is a var<uniform>, or a member of one as NAME.MEMBER. It takes Count values of the WGSL type Scalar.
type Parameter struct {
	Name, Scalar string
	Count        int
	At           Place
}

// Column is a function that gives something of a point, which the kernel calls and does not declare.
type Column struct {
	Function string
	// Width is 3 for a vec3f, and 1 for an f32.
	Width int
	// At is its first call.
	At Place
}

// Launch is what a Program is told of one run.
type Launch struct {
	// Items are numbered from First on, and so are the Rows of ValuesArray.
	First, Items, Rows int
	// Lengths are the elements in each of Buffers.
	Lengths []int
}

// NewProgram reads a user's kernel. Its error is an *Error. Only a device's compiler finds all faults.
func NewProgram(file, source string) (*Program, error) {
	p := &Program{File: file, names: map[string]Place{}}
	if err := p.setText(source); err != nil {
		return nil, err
	}
	o, err := newOutline(p)
	if err != nil {
		return nil, err
	}
	b := builder{outline: o}
	for _, step := range []func() error{o.checkThreadMemory, o.checkInferredArrays, o.checkWideCalls, b.guardSigns, b.takeVariables, b.takeEntry, b.takeColumns, b.finish} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	p.unbounded = o.checkLoops()
	return p, nil
}

// CheckBounded returns an *Error unless the text alone shows that each item ends soon. Nothing can interrupt a GPU, so
// this is for code that runs before its author has asked for that.
func (p *Program) CheckBounded() error { return p.unbounded }

// CheckLimits returns an *Error if the kernel needs more than a device has. The runtime passes over some of that in silence.
func (p *Program) CheckLimits(bindings, threads, workgroupBytes int) error {
	if room := bindings - (len(p.Arrays) - len(p.Buffers)); len(p.Buffers) > room {
		return p.Errorf(p.Buffers[room].At, "the kernel has %d arrays, but this device has room for %d; join some into one", len(p.Buffers), room)
	}
	if p.Threads > threads {
		return p.Errorf(p.threadsAt, "a workgroup has %d threads, but this device allows %d", p.Threads, threads)
	}
	total := 0
	for _, variable := range p.shared {
		if total += roundUp(variable.size, 16); total > workgroupBytes {
			return p.Errorf(variable.at, "with %s, the workgroup memory is more than this device's %d bytes", variable.name, workgroupBytes)
		}
	}
	return nil
}

// Bind is Source.Bind, but keeps the user's lines where they are.
func (p *Program) Bind(segments []int) (string, error) {
	for i, err := range p.unsegmented {
		if err != nil && segments[i] > 1 {
			return "", err
		}
	}
	buffers, body := p.inSegments(segments)
	return body + buffers, nil
}

// mostBuffers and mostWords keep the header and the parameters within a uniform each.
const mostBuffers, mostWords = 64, 128

// A NaN comes with the header, since no constant may be one.
var uniformDeclarations = fmt.Sprintf(`struct voxcast_Header {
  first_group: u32, groups: u32, first: u32, items: u32, rows: u32, nan: u32, unused: vec2<u32>, lengths: array<vec4<u32>, %d>,
}
@group(0) @binding(0) var<uniform> voxcast_header: voxcast_Header;
@group(0) @binding(1) var<uniform> voxcast_words: array<vec4<u32>, %d>;
`, mostBuffers/4, mostWords/4)

// Header returns the first uniform of a run. The launcher sets its first word.
func (p *Program) Header(l Launch) (header []byte) {
	const nan = 0x7fc00000
	for _, word := range slices.Concat([]int{0, (l.Items + p.Threads - 1) / p.Threads, l.First, l.Items, l.Rows, nan, 0, 0}, l.Lengths) {
		header = binary.LittleEndian.AppendUint32(header, uint32(word))
	}
	return header
}
