package shader

import (
	"fmt"
	"regexp"
	"strings"
)

// Array is a storage buffer that a kernel declares.
type Array struct {
	Name     string
	Writable bool

	element, scalar string
	// edits and accessors are what it takes to reach the array in several segments.
	edits     []edit
	accessors map[string]accessor
}

var (
	storageDeclaration = regexp.MustCompile(`var<storage, (read|read_write)> (\w+): array<(.+)>;`)
	aliasDeclaration   = regexp.MustCompile(`alias (\w+) = (.+);`)
	// These have sizes that divide a segment. The groups hold the scalar type, or its letter.
	plainElement = regexp.MustCompile(`^(?:([iuf](?:32|64))|(?:vec[234]|atomic)<([iuf]32)>|vec2<([iuf]64)>|vec[234]([iuf]))$`)
)

// takeArrays removes the declarations of storage buffers from a text.
func takeArrays(text string) (arrays []Array, rest string, err error) {
	aliases := map[string]string{}
	for _, match := range aliasDeclaration.FindAllStringSubmatch(text, -1) {
		aliases[match[1]] = match[2]
	}
	for _, match := range storageDeclaration.FindAllStringSubmatch(text, -1) {
		array := Array{Name: match[2], Writable: match[1] == "read_write", element: match[3], accessors: map[string]accessor{}}
		element := array.element
		for steps := 0; aliases[element] != "" && steps < len(aliases); steps++ {
			element = aliases[element]
		}
		parts := plainElement.FindStringSubmatch(element)
		if parts == nil {
			return nil, "", fmt.Errorf("buffer %s cannot be segmented: it holds %s; use a scalar, an atomic or a vector of up to 16 bytes", array.Name, element)
		}
		if array.scalar = strings.Join(parts[1:], ""); len(array.scalar) == 1 {
			array.scalar += "32"
		}
		arrays = append(arrays, array)
	}
	rest = storageDeclaration.ReplaceAllString(text, "")
	if at := strings.Index(rest, "var<storage"); at >= 0 {
		return nil, "", faultAt(rest, token{offset: at}, "declare a buffer as var<storage, read> name: array<T>;")
	}
	return arrays, rest, nil
}
