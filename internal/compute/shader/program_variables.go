package shader

import (
	"fmt"
	"slices"
	"strings"
)

// builder turns a user's text into one that the launcher can run. Its edits keep every line and column.
type builder struct {
	*outline
	edits map[int]string
	// added follows the user's text. In the entry point, setUp comes before call.
	added, setUp strings.Builder
	call         string
	// inputs are the entry point's further parameters.
	inputs string
	// index is the parameter of compute, if that is the entry.
	index int
	words int
}

// sharedVariable is a var<workgroup>.
type sharedVariable struct {
	name string
	size int
	at   Place
}

// replace pads a text to the length of the token.
func (b *builder) replace(at int, text string) {
	if b.edits == nil {
		b.edits = map[int]string{}
	}
	b.edits[at] = fmt.Sprintf("%-*s", len([]rune(b.t[at].text)), text)
}

func (b *builder) blank(from, to int) {
	for at := from; at < to; at++ {
		b.replace(at, "")
	}
}

func (b *builder) takeVariables() error {
	t := b.t
	for _, d := range b.declarations {
		b.program.names[t[d.name].text] = b.place(d.name)
		if t.is(d.keyword, "override") && t.find(d.name, d.last, "=") == d.last {
			return b.errorf(d.name, "nothing sets an override; give it a value, or make it a var<uniform>")
		}
		if !t.is(d.keyword, "var") || t.is(d.keyword+2, "private") {
			continue
		}
		take := map[string]func(*declaration, *valueType) error{"storage": b.takeBuffer, "uniform": b.takeUniform, "workgroup": b.takeShared}[t[d.keyword+2].text]
		if take == nil || d.name == d.keyword+1 {
			return b.errorf(d.name, "a variable outside a function must be var<storage>, var<uniform>, var<workgroup> or var<private>")
		}
		typeAt := b.sizedTypeAt
		if t.is(d.keyword+2, "storage") {
			typeAt = b.typeAt
		}
		value, end, err := typeAt(d.name + 2)
		switch {
		case !t.is(d.name+1, ":") || err == nil && end != d.last:
			return b.errorf(d.name, "expected %s: TYPE;", t[d.name].text)
		case err != nil:
			return err
		}
		if err := take(d, value); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) takeBuffer(d *declaration, value *valueType) error {
	t, p, element := b.t, b.program, value.element
	switch {
	case element == nil || value.count > 0 || element.spelling() == "" || element.element != nil && !element.isVector || element.size > 16 || element.scalar == "bool":
		return b.errorf(d.name, "a buffer must be an array<T> without a length, of scalars, atomics or vectors of up to 16 bytes")
	case element.count == 3:
		return b.errorf(d.name, "WGSL pads an array of vec3 to four values; declare array<%s>, and read 3*i, 3*i + 1 and 3*i + 2", element.scalar)
	case t.is(d.keyword+3, ",") && !t.is(d.keyword+4, "read", "read_write", ">"):
		return b.errorf(d.keyword+4, "expected read or read_write")
	case len(p.Buffers) == mostBuffers:
		return b.errorf(d.name, "a kernel may have %d arrays; join some into one", mostBuffers)
	}
	buffer := Buffer{Name: t[d.name].text, Scalar: element.scalar, Width: max(1, element.count), Writable: t.is(d.keyword+4, "read_write"), At: b.place(d.name)}
	// A buffer has spare room, which arrayLength would count.
	number := len(p.Buffers)
	length := fmt.Sprintf("%sn%d", reserved, number)
	fmt.Fprintf(&b.added, "fn %s() -> u32 { return voxcast_header.lengths[%d][%d]; }\n", length, number/4, number%4)
	for _, at := range d.uses {
		first, after := t.reference(at)
		switch isAddress := t.isAddressOf(first - 1); {
		case isAddress && t.is(first-2, "(") && b.isBuiltIn(first-3, "arrayLength") && t.is(after, ")", ",") && !t.is(at+1, "["):
			b.replace(first-3, length)
			b.blank(first-1, t[first-2].partner)
		case isAddress && !t.is(at+1, "["):
			return b.errorf(at, "take the address of a whole buffer only in arrayLength(&%s)", buffer.Name)
		}
	}
	b.blank(d.first, d.last+1)
	p.Buffers = append(p.Buffers, buffer)
	b.addArray(buffer.Name, element, buffer.Writable)
	return nil
}

func (b *builder) addArray(name string, element *valueType, isWritable bool) {
	b.program.Arrays = append(b.program.Arrays, Array{
		Name: name, Writable: isWritable, element: element.spelling(), scalar: element.scalar, accessors: map[string]accessor{},
	})
}

// takeUniform makes it a private variable that is filled word by word, so that nobody has to know of WGSL's padding.
func (b *builder) takeUniform(d *declaration, value *valueType) error {
	for _, at := range d.uses {
		if _, after := b.t.reference(at); b.t.is(after, assignments...) {
			return b.errorf(at, "%s is a uniform, and cannot be changed", b.t[at].text)
		}
	}
	b.blank(d.first, d.keyword)
	b.replace(d.keyword+2, "private")
	return b.addParameter(b.t[d.name].text, value, d.name)
}

func (b *builder) addParameter(name string, value *valueType, at int) error {
	for _, m := range value.members {
		if err := b.addParameter(name+"."+m.name, m.valueType, at); err != nil {
			return err
		}
	}
	if value.members != nil {
		return nil
	}
	if !slices.Contains([]string{"f32", "i32", "u32"}, value.scalar) || value.size == 0 {
		return b.errorf(at, "%s must consist of f32, i32 or u32", name)
	}
	first := b.words
	if b.fill(name, value); b.words > mostWords {
		return b.errorf(at, "the uniforms may hold %d numbers in all; put more in a var<storage>", mostWords)
	}
	b.program.Parameters = append(b.program.Parameters, Parameter{Name: name, Scalar: value.scalar, Count: b.words - first, At: b.place(at)})
	return nil
}

func (b *builder) fill(path string, value *valueType) {
	for i := range value.count {
		b.fill(fmt.Sprintf("%s[%d]", path, i), value.element)
	}
	if value.element == nil {
		fmt.Fprintf(&b.setUp, "  %s = bitcast<%s>(voxcast_words[%d][%d]);\n", path, value.scalar, b.words/4, b.words%4)
		b.words++
	}
}

// takeShared has the entry point zero it, which WGSL promises and the runtime leaves out.
func (b *builder) takeShared(d *declaration, value *valueType) error {
	name := b.t[d.name].text
	b.program.shared = append(b.program.shared, sharedVariable{name, value.size, b.place(d.name)})
	b.zero(name, value, 0)
	return nil
}

// zero shares out the outermost arrays among the threads. Depth counts the arrays around a value.
func (b *builder) zero(path string, value *valueType, depth int) {
	for _, m := range value.members {
		b.zero(path+"."+m.name, m.valueType, depth)
	}
	switch {
	case value.members != nil:
		return
	case value.element != nil && !value.isVector:
		i, start, step := fmt.Sprintf("%si%d", reserved, depth), "0u", "1u"
		if depth == 0 {
			start, step = "voxcast_lane", "voxcast_threads"
		}
		fmt.Fprintf(&b.setUp, "  for (var %s = %s; %[1]s < %[3]du; %[1]s += %[4]s) {\n", i, start, value.count, step)
		b.zero(path+"["+i+"]", value.element, depth+1)
		b.setUp.WriteString("  }\n")
		return
	}
	statement := fmt.Sprintf("%s = %s();", path, value.spelling())
	if value.isAtomic {
		statement = fmt.Sprintf("atomicStore(&%s, %s());", path, value.scalar)
	}
	if depth == 0 {
		statement = "if voxcast_lane == 0u { " + statement + " }"
	}
	b.setUp.WriteString("  " + statement + "\n")
}
