package main

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"math"
	"os"
)

// raster has north up, and its corner is the north-west one.
type raster struct {
	columns, rows int
	corner        [2]float64
	size          float64
	values        []float32
}

// tiffTags returns the numbers of each tag of a little-endian TIFF.
func tiffTags(file []byte) map[uint16][]float64 {
	const short, long, double = 3, 4, 12
	tags, directory := map[uint16][]float64{}, file[le.Uint32(file[4:]):]
	for i := range int(le.Uint16(directory)) {
		entry := directory[2+12*i:]
		kind, count, data := le.Uint16(entry[2:]), int(le.Uint32(entry[4:])), entry[8:]
		size := map[uint16]int{short: 2, long: 4, double: 8}[kind]
		if size*count > 4 {
			data = file[le.Uint32(data):]
		}
		values := make([]float64, count)
		for j := range values {
			switch kind {
			case short:
				values[j] = float64(le.Uint16(data[size*j:]))
			case long:
				values[j] = float64(le.Uint32(data[size*j:]))
			case double:
				values[j] = math.Float64frombits(le.Uint64(data[size*j:]))
			}
		}
		tags[le.Uint16(entry)] = values
	}
	return tags
}

// readGeoTIFF reads only the kind that the benchmarks write: tiles of float32, deflated, with the floating-point predictor.
func readGeoTIFF(path string) (*raster, error) {
	const width, height, tileWidth, tileOffsets, pixelScale, tiePoint = 256, 257, 322, 324, 33550, 33922
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	tags := tiffTags(file)
	r := &raster{columns: int(tags[width][0]), rows: int(tags[height][0]), corner: [2]float64(tags[tiePoint][3:]), size: tags[pixelScale][0]}
	r.values = make([]float32, r.columns*r.rows)
	side := int(tags[tileWidth][0])
	across := (r.columns + side - 1) / side
	return r, inBlocks(len(tags[tileOffsets]), 1, func(tile, _ int) error {
		inflated, err := zlib.NewReader(bytes.NewReader(file[int(tags[tileOffsets][tile]):]))
		line, west, north := make([]byte, 4*side), tile%across*side, tile/across*side
		for row := north; err == nil && row < min(north+side, r.rows); row++ {
			_, err = io.ReadFull(inflated, line)
			for i := 1; i < len(line); i++ {
				line[i] += line[i-1]
			}
			for i := range min(side, r.columns-west) {
				r.values[row*r.columns+west+i] = math.Float32frombits(le.Uint32([]byte{line[3*side+i], line[2*side+i], line[side+i], line[i]}))
			}
		}
		if err != nil {
			return fmt.Errorf("%s, tile %d: %w", path, tile, err)
		}
		return nil
	})
}
