package shader

import (
	"fmt"
	"slices"
	"strings"
)

// itemThreads is the size of the workgroups that call compute.
const itemThreads = 256

// dispatchWide are the built-in values that depend on how a launch is cut, as they would be if it were not.
var dispatchWide = map[string]string{
	"global_invocation_id":   "vec3<u32>(voxcast_item, 0u, 0u)",
	"workgroup_id":           "vec3<u32>(voxcast_header.first_group + voxcast_group.x, 0u, 0u)",
	"num_workgroups":         "vec3<u32>(voxcast_header.groups, 1u, 1u)",
	"local_invocation_id":    "vec3<u32>(voxcast_lane, 0u, 0u)",
	"local_invocation_index": "voxcast_lane",
}

func (b *builder) takeEntry() error {
	t := b.t
	var entry, compute *declaration
	for _, d := range b.declarations {
		if !t.is(d.keyword, "fn") {
			continue
		}
		if t.is(d.name, "compute") {
			compute = d
		}
		for at := d.first; at < d.keyword; at++ {
			if !t.is(at, "@") || !t.is(at+1, "compute", "vertex", "fragment") {
				continue
			}
			if entry != nil || !t.is(at+1, "compute") {
				return b.errorf(at, "a kernel may have one entry point, which is @compute")
			}
			entry = d
		}
	}
	switch {
	case entry != nil:
		return b.takeEntryPoint(entry)
	case compute != nil:
		return b.takeCompute(compute)
	}
	first := 0
	if at := slices.IndexFunc(b.declarations, func(d *declaration) bool { return t.is(d.keyword, "fn") }); at >= 0 {
		first = b.declarations[at].name
	}
	return b.errorf(first, "there is no function named compute; write fn compute(i: u32) -> f32 { ... }")
}

// isScalar reports whether the type at a token is the one named.
func (b *builder) isScalar(at int, name string) bool {
	value, _, err := b.typeAt(at)
	return err == nil && value.element == nil && value.spelling() == name
}

func (b *builder) takeCompute(d *declaration) error {
	t, p := b.t, b.program
	parameters, arrow := t.members(d.name+1), t.next(d.name+1)
	p.Entry, p.threadsAt, p.Threads, p.HasResult = b.place(d.name), b.place(d.name), itemThreads, t.is(arrow, "-")
	if len(parameters) != 1 || !b.isScalar(parameters[0]+2, "u32") {
		return b.errorf(d.name, "compute must take one u32, as in fn compute(i: u32) -> f32")
	}
	if p.HasResult && !b.isScalar(arrow+2, "f32") {
		return b.errorf(arrow+2, "compute must return f32; convert the value with f32(...)")
	}
	for at := range t {
		if b.isBuiltIn(at, "workgroupBarrier", "storageBarrier", "workgroupUniformLoad") {
			return b.errorf(at, "only some threads of the last workgroup call compute, so it cannot wait for the others; write a @compute entry point")
		}
	}
	b.index, b.call = parameters[0], "compute(voxcast_header.first + voxcast_item);"
	if p.HasResult {
		b.call = ResultArray + "[voxcast_item] = " + b.call
	}
	b.call = "if voxcast_item < voxcast_header.items { " + b.call + " }"
	return nil
}

// takeEntryPoint makes it an ordinary function.
func (b *builder) takeEntryPoint(d *declaration) error {
	t, p := b.t, b.program
	size := t.attribute(d.first, d.keyword, "workgroup_size")
	if size == 0 || t.is(t.next(d.name+1), "-") {
		return b.errorf(d.name, "an entry point has a @workgroup_size(N), and returns nothing")
	}
	p.Entry, p.threadsAt = b.place(d.name), b.place(size+1)
	for from, end := size+1, t[size].partner; from < end || from == size+1; {
		to := t.find(from, end, ",")
		threads := b.evaluate(from, to)
		if threads == nil || threads.value < 1 || from > size+1 && threads.value != 1 {
			return b.errorf(from, "items lie in one row, so give the workgroup's size as one whole number above 0")
		}
		p.Threads, from = max(p.Threads, int(threads.value)), to+1
	}
	b.blank(d.first, d.keyword)
	var arguments []string
	from := d.name + 2
	for _, name := range t.members(d.name + 1) {
		builtin := t.attribute(from, name, "builtin")
		if builtin == 0 {
			return b.errorf(name, "each parameter of an entry point must be a @builtin; bind data as var<storage> or var<uniform>")
		}
		word, wanted := t[builtin+1].text, "u32"
		argument := dispatchWide[word]
		switch {
		case strings.HasPrefix(argument, "vec3"):
			wanted = "vec3<u32>"
		case argument == "" && strings.Contains(word, "subgroup"):
			argument = reserved + word
			b.inputs += fmt.Sprintf(", @builtin(%s) %s: u32", word, argument)
		case argument == "":
			return b.errorf(builtin+1, "a kernel has no built-in value %s", word)
		}
		if value, _, err := b.typeAt(name + 2); err != nil || value.spelling() != wanted {
			return b.errorf(name+2, "%s is a %s", word, wanted)
		}
		b.blank(builtin-2, t.next(builtin))
		arguments, from = append(arguments, argument), name
	}
	b.call = t[d.name].text + "(" + strings.Join(arguments, ", ") + ");"
	return nil
}

// finish adds the entry point, and plans the segments of each array.
func (b *builder) finish() error {
	p := b.program
	if len(p.Columns) > 0 {
		b.addArray(ValuesArray, scalarType("f32"), false)
	}
	if p.HasResult {
		b.addArray(ResultArray, scalarType("f32"), true)
	}
	if len(p.shared) > 0 {
		b.setUp.WriteString("  workgroupBarrier();\n")
	}
	var edits []edit
	for at, replacement := range b.edits {
		edits = append(edits, edit{b.t[at], replacement})
	}
	p.text = edited(p.Text, edits) + "\n" + uniformDeclarations + b.added.String() + fmt.Sprintf(`const voxcast_threads = %du;
@compute @workgroup_size(voxcast_threads)
fn %s(@builtin(workgroup_id) voxcast_group: vec3<u32>, @builtin(local_invocation_index) voxcast_lane: u32%s) {
  let voxcast_item = (voxcast_header.first_group + voxcast_group.x) * voxcast_threads + voxcast_lane;
%s  %s
}
`, p.Threads, ProgramEntry, b.inputs, b.setUp.String(), b.call)
	t, err := tokenize(p.text)
	if err != nil {
		return p.located(err)
	}
	for i := range p.Arrays {
		p.unsegmented = append(p.unsegmented, p.located(p.Arrays[i].planSegments(p.text, t)))
	}
	return nil
}
