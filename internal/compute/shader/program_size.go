package shader

// Compilers recurse, inline every call and keep a thread's variables on a stack. They end the process where that
// overflows, so a kernel must keep far below it.
const (
	mostBrackets = 48
	// mostHeight bounds the operators that an expression's tree may be high, and the branches of an else if.
	mostHeight = 400
	// mostDepth bounds a chain of declarations that each use the next.
	mostDepth = 48
	// mostTokens bounds a declaration once all that it uses is written out.
	mostTokens = 200_000
	// mostValueBytes is what WGSL promises for a thread's variables. mostThreadBytes bounds all types that functions name.
	mostValueBytes, mostThreadBytes = 8 << 10, 128 << 10
)

func (o *outline) checkNesting() error {
	_, err := o.height(1, len(o.t)-1, 0)
	return err
}

// height overestimates that of the syntax tree of a range, which lies within so many brackets.
func (o *outline) height(from, to, brackets int) (highest int, err error) {
	if brackets > mostBrackets {
		return 0, o.errorf(from-1, "brackets may be nested %d deep", mostBrackets)
	}
	t, operators, inner := o.t, 0, 0
	for at := from; at < to; at = t.next(at) {
		if t[at].partner > at {
			height, err := o.height(at+1, t[at].partner, brackets+1)
			if err != nil {
				return 0, err
			}
			inner = max(inner, height)
		}
		if !isWordByte(t[at].text[0]) {
			operators++
		}
		if highest = max(highest, operators+inner); highest > mostHeight {
			return 0, o.errorf(at, "this is too long for a compiler; split it into several statements")
		}
		if t.is(at, ",", ";") || t.is(at, "{") && !t.is(t.next(at), "else") {
			operators, inner = 0, 0
		}
	}
	return highest, nil
}

// checkExpansion also refuses recursion, so that what follows may walk declarations freely.
func (o *outline) checkExpansion() error {
	type extent struct{ tokens, depth int }
	known := map[*declaration]*extent{}
	var measure func(d *declaration) error
	measure = func(d *declaration) error {
		known[d] = nil
		own := extent{tokens: d.last - d.first}
		for at := d.first; at <= d.last; at++ {
			used := o.byName[o.target[at]]
			// In var<storage, read> and @builtin(name), a word is not the user's even if the user declares it.
			if used == nil || d.keyword < at && at < d.name || o.t.is(at-2, "builtin") {
				continue
			}
			if _, isBegun := known[used]; !isBegun {
				if err := measure(used); err != nil {
					return err
				}
			}
			if known[used] == nil {
				return o.errorf(at, "%s depends on itself, and WGSL has no recursion", o.t[at].text)
			}
			own = extent{own.tokens + known[used].tokens, max(own.depth, known[used].depth+1)}
			if own.tokens > mostTokens || own.depth > mostDepth {
				return o.errorf(at, "%s is too large for a compiler once all that it uses is written out; use a loop, or fewer levels", o.t[d.name].text)
			}
		}
		known[d] = &own
		return nil
	}
	for _, d := range o.declarations {
		if known[d] == nil {
			if err := measure(d); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkThreadMemory measures each array and struct that is named outside of buffers and workgroup memory.
func (o *outline) checkThreadMemory() error {
	t, total := o.t, 0
	for _, d := range o.declarations {
		if t.is(d.keyword, "struct", "alias") || t.is(d.keyword, "var") && t.is(d.keyword+2, "storage", "workgroup") {
			continue
		}
		for at := d.name; at < d.last; at++ {
			named := o.byName[o.target[at]]
			isType := o.isBuiltIn(at, "array") && t.is(at+1, "<") || named != nil && t.is(named.keyword, "struct", "alias")
			if !isType {
				continue
			}
			value, end, err := o.sizedTypeAt(at)
			if t.is(at-4, "ptr") {
				_, end, _ = o.typeAt(at)
				at = max(at, end-1)
				continue
			}
			if err != nil {
				return err
			}
			if total += value.size; value.size > mostValueBytes || total > mostThreadBytes {
				return o.errorf(at, "this is more than a thread can hold; a value may take %d bytes, and all together %d", mostValueBytes, mostThreadBytes)
			}
			at = end - 1
		}
	}
	return nil
}

// checkInferredArrays guards those that are written as array(a, b), which may double in size with each line.
func (o *outline) checkInferredArrays() error {
	const mostBytes = 8 * mostValueBytes // an element is taken to be as large as anything that it is made from
	t, known := o.t, map[int]int{}
	var largest func(from, to int) int
	largest = func(from, to int) int {
		bytes := 4
		for at := from; at < to; at++ {
			switch name := o.target[at]; {
			case o.isBuiltIn(at, "array") && t.is(at+1, "("):
				sum := 0
				for first, end := at+2, t[at+1].partner; first < end; first = t.find(first, end, ",") + 1 {
					sum = min(hugeBytes, sum+largest(first, t.find(first, end, ",")))
				}
				bytes, at = max(bytes, sum), t[at+1].partner
			case t.is(name-1, "let", "const", "var", ">"):
				if _, isKnown := known[name]; !isKnown {
					known[name] = 0
					known[name] = largest(name+1, t.statementEnd(name))
				}
				bytes = max(bytes, known[name])
			}
		}
		return bytes
	}
	for at := range t {
		if o.isBuiltIn(at, "array") && t.is(at+1, "(") && largest(at, at+1) > mostBytes {
			return o.errorf(at, "this may be more than a thread can hold; give its type, as in array<f32, 4>(...)")
		}
	}
	return nil
}
