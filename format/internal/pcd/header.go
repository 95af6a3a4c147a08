package pcd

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

type header struct {
	fields        []field
	width, height int
	points        int
	encoding      string
	viewpoint     []string
}

type field struct {
	name  string
	value record.Type
	count int
}

func (f field) bytes() int { return f.count * f.value.Size() }

func (f field) isPadding() bool { return f.name == "_" }

func rowBytes(fields []field) (total int) {
	for _, f := range fields {
		total += f.bytes()
	}
	return total
}

// entries holds the words after each keyword of a header.
type entries map[string][]string

func readHeader(lines *text.Lines) (*header, error) {
	e := entries{}
	err := lines.ReadHeader(func(words []string) (bool, error) {
		keyword := strings.ToUpper(words[0])
		if strings.ContainsAny(keyword[:1], "-0123456789") {
			return false, errors.New("numbers begin before the line DATA")
		}
		if keyword == "COLUMNS" { // The name before version 0.6.
			keyword = "FIELDS"
		}
		if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment > 0 {
			words = words[:comment]
		}
		e[keyword] = words[1:]
		return keyword == "DATA", nil
	})
	if err != nil {
		return nil, err
	}
	h := &header{encoding: strings.ToLower(strings.Join(e["DATA"], " ")), viewpoint: e["VIEWPOINT"]}
	if h.fields, err = e.fields(); err != nil {
		return nil, err
	}
	return h, h.setSize(e)
}

func (e entries) fields() ([]field, error) {
	names := e["FIELDS"]
	for _, standard := range [][2]string{{"SIZE", "4"}, {"TYPE", "F"}, {"COUNT", "1"}} {
		keyword := standard[0]
		if e[keyword] == nil {
			e[keyword] = slices.Repeat(standard[1:], len(names))
		}
		if len(e[keyword]) != len(names) {
			return nil, fmt.Errorf("the header has %d FIELDS but %d values of %s", len(names), len(e[keyword]), keyword)
		}
	}
	fields := make([]field, len(names))
	for i, name := range names {
		kind := strings.ToLower(e["TYPE"][i])
		size, err := strconv.Atoi(e["SIZE"][i])
		value := record.TypeOf(kind[0], size)
		if err != nil || len(kind) != 1 || value == 0 || value == record.Bool || value == record.Float16 {
			return nil, fmt.Errorf("field %.40q has TYPE %.9q and SIZE %.9q, which is not a PCD type", name, e["TYPE"][i], e["SIZE"][i])
		}
		count, err := strconv.ParseUint(e["COUNT"][i], 10, 31)
		if err != nil {
			return nil, fmt.Errorf("field %.40q has COUNT %.20q, which is not a count", name, e["COUNT"][i])
		}
		if count == 1 {
			value = table.StoredType(name, value)
		}
		fields[i] = field{name: name, value: value, count: int(count)}
	}
	if rowBytes(fields) > table.MaxRowBytes {
		return nil, table.ErrWideRow
	}
	return slices.DeleteFunc(fields, func(f field) bool { return f.count == 0 }), nil
}

func (h *header) setSize(e entries) error {
	sizes := [3]int{-1, 1, -1}
	for i, keyword := range []string{"WIDTH", "HEIGHT", "POINTS"} {
		if words := e[keyword]; words != nil {
			value, err := strconv.ParseUint(strings.Join(words, " "), 10, 31)
			if err != nil {
				return fmt.Errorf("%s is %.40q; it must be a count below 2^31", keyword, strings.Join(words, " "))
			}
			sizes[i] = int(value)
		}
	}
	h.width, h.height, h.points = sizes[0], sizes[1], sizes[2]
	switch area := h.width * h.height; {
	case h.width < 0 && h.points < 0:
		return errors.New("the header has neither POINTS nor WIDTH")
	case h.points < 0:
		h.points = area
	case area > 0 && area != h.points:
		return fmt.Errorf("WIDTH %d times HEIGHT %d is not POINTS %d; correct the header", h.width, h.height, h.points)
	}
	return nil
}
