package ply

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	ascii        = "ascii"
	littleEndian = "binary_little_endian"
	bigEndian    = "binary_big_endian"
)

var typesByName = map[string]record.Type{
	"char": record.Int8, "int8": record.Int8, "uchar": record.Uint8, "uint8": record.Uint8,
	"short": record.Int16, "int16": record.Int16, "ushort": record.Uint16, "uint16": record.Uint16,
	"int": record.Int32, "int32": record.Int32, "uint": record.Uint32, "uint32": record.Uint32,
	"int64": record.Int64, "uint64": record.Uint64, "bool": record.Bool,
	"float": record.Float32, "float32": record.Float32, "double": record.Float64, "float64": record.Float64,
}

type header struct {
	encoding string
	elements []*element
}

type element struct {
	name       string
	rows       int
	properties []property
}

type property struct {
	name  string
	value record.Type
	// length is the type of a list's length, and 0 for a single value.
	length record.Type
}

func (p property) isList() bool { return p.length != 0 }

func (e *element) hasLists() bool { return slices.ContainsFunc(e.properties, property.isList) }

// stride returns the bytes of a row's single values.
func (e *element) stride() (bytes int) {
	for _, p := range e.properties {
		if !p.isList() {
			bytes += p.value.Size()
		}
	}
	return bytes
}

// shortestRow returns the bytes of a binary row whose lists are empty.
func (e *element) shortestRow() int {
	bytes := e.stride()
	for _, p := range e.properties {
		bytes += p.length.Size()
	}
	return bytes
}

func (e *element) hasData() bool { return e.rows > 0 && len(e.properties) > 0 }

// find returns the first element of that name, or nil.
func (h *header) find(name string) *element {
	if i := slices.IndexFunc(h.elements, func(e *element) bool { return e.name == name }); i >= 0 {
		return h.elements[i]
	}
	return nil
}

func readHeader(lines *text.Lines) (*header, error) {
	h := &header{}
	if err := lines.ReadHeader(h.take); err != nil {
		return nil, err
	}
	if !slices.Contains([]string{ascii, littleEndian, bigEndian}, h.encoding) {
		return nil, fmt.Errorf("the PLY format is %.40q; it must be %s, %s or %s", h.encoding, ascii, littleEndian, bigEndian)
	}
	return h, nil
}

func (h *header) take(words []string) (last bool, err error) {
	switch keyword := strings.ToLower(words[0]); {
	case keyword == "end_header":
		return true, nil
	case keyword == "format" && len(words) > 1:
		h.encoding = strings.ToLower(words[1])
	case keyword == "element":
		return false, h.addElement(words[1:])
	case keyword == "property":
		return false, h.addProperty(words[1:])
	case strings.ContainsAny(keyword[:1], "-0123456789"):
		return false, errors.New("numbers begin before the line end_header")
	}
	// Anything else is a comment, which some exporters write without the keyword.
	return false, nil
}

func (h *header) addElement(words []string) error {
	if len(words) != 2 {
		return errors.New("an element needs a name and a count")
	}
	rows, err := strconv.Atoi(words[1])
	if err != nil || rows < 0 {
		return fmt.Errorf("%.40q is not a count of rows", words[1])
	}
	h.elements = append(h.elements, &element{name: strings.ToLower(words[0]), rows: rows})
	return nil
}

func (h *header) addProperty(words []string) error {
	if len(h.elements) == 0 {
		return errors.New("a property comes before any element")
	}
	var p property
	if len(words) > 1 && strings.EqualFold(words[0], "list") {
		if p.length = typesByName[strings.ToLower(words[1])]; !p.length.IsInteger() {
			return fmt.Errorf("a list's length cannot be of type %.40q", words[1])
		}
		words = words[2:]
	}
	if len(words) < 2 {
		return errors.New("a property needs a type and a name")
	}
	p.name = strings.Join(words[1:], " ")
	if p.value = table.StoredType(p.name, typesByName[strings.ToLower(words[0])]); p.value == 0 {
		return fmt.Errorf("%.40q is not a PLY type", words[0])
	}
	latest := h.elements[len(h.elements)-1]
	latest.properties = append(latest.properties, p)
	return nil
}

// checkRoom refuses counts that room bytes could not hold even with the shortest rows.
func (h *header) checkRoom(room int64) error {
	for _, e := range h.elements {
		shortest := e.shortestRow()
		if h.encoding == ascii {
			shortest = 2 * len(e.properties)
		}
		if err := table.CheckRoom(uint64(e.rows), fmt.Sprintf("rows of %.40q", e.name), shortest, room); err != nil {
			return err
		}
		room -= int64(e.rows) * int64(shortest)
	}
	return nil
}
