package opform

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/shader"
	"github.com/voxcast/voxcast/internal/op"
)

// typed reads the data that is typed into a form. It gives that as a step is lent it, and as a command reads it.
var typed = map[op.Filling]func(text string) (any, File, error){
	op.ByMatrix:  readMatrix,
	op.ByPoses:   readPoses,
	op.ByPolygon: readPolygon,
	op.BySource:  readSource,
}

// Program reads WGSL that is to run in the viewer, which must stay in service, and so refuses what might never end.
func Program(source string) (*shader.Program, error) {
	program, err := shader.NewProgram("shader", source)
	if err != nil {
		return nil, err
	}
	return program, program.CheckBounded()
}

func readSource(text string) (any, File, error) {
	_, err := Program(text)
	printable := strings.NewReplacer("\t", "  ", "\r\n", "\n").Replace(text)
	return text, File{".wgsl", strings.Split(strings.TrimRight(printable, "\n"), "\n")}, err
}

// rowsOf reads numbers that have spaces, commas, semicolons or brackets between them.
func rowsOf(text string, width int) (values []float64, lines []string, err error) {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;[]()", r) })
	for i, word := range words {
		value, err := strconv.ParseFloat(word, 64)
		if err != nil || !(math.Abs(value) <= math.MaxFloat64) {
			return nil, nil, fmt.Errorf("%.40q is not a finite number; type the numbers themselves", word)
		}
		values, words[i] = append(values, value), strconv.FormatFloat(value, 'g', -1, 64)
	}
	if len(values) == 0 || len(values)%width != 0 {
		return nil, nil, fmt.Errorf("it has %s; give rows of %d", op.Counted(len(values), "number"), width)
	}
	for row := range slices.Chunk(words, width) {
		lines = append(lines, strings.Join(row, " "))
	}
	return values, lines, nil
}

func arrayOf(values []float64, rows, width int) []geom.NamedArray {
	return []geom.NamedArray{{Array: geom.NewArray(values, rows, width)}}
}

func readMatrix(text string) (any, File, error) {
	values, lines, err := rowsOf(text, 4)
	if err == nil && len(lines) != 4 {
		err = errors.New("give 4 rows of 4 numbers")
	}
	return arrayOf(values, len(lines), 4), File{".txt", lines}, err
}

func readPoses(text string) (any, File, error) {
	values, lines, err := rowsOf(text, 12)
	return arrayOf(values, len(lines), 12), File{".txt", lines}, err
}

func readPolygon(text string) (any, File, error) {
	values, lines, err := rowsOf(text, 2)
	if err != nil {
		return nil, File{}, err
	}
	ring := slices.Collect(slices.Chunk(values, 2))
	if !slices.Equal(ring[0], ring[len(ring)-1]) {
		ring = append(ring, ring[0])
	}
	geoJSON, err := json.Marshal(map[string]any{"type": "Polygon", "coordinates": [][][]float64{ring}})
	return arrayOf(values, len(lines), 2), File{".geojson", []string{string(geoJSON)}}, err
}
