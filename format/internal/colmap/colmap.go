// Package colmap reads the points of a sparse model that COLMAP has saved as text.
package colmap

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/format/internal/polygon"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

var (
	// Signature matches the comment that names the columns.
	Signature = regexp.MustCompile(`^\s*(#[^\r\n]*[\r\n]\s*)*#\s*POINT3D_ID,\s*X,\s*Y,\s*Z,\s*R,\s*G,\s*B,\s*ERROR`)

	firstPoint  = regexp.MustCompile(`^\s*(#[^\r\n]*[\r\n]\s*)*\d+([ \t]+\S+){3}([ \t]+\d+){3}[ \t]+\S`)
	statedCount = regexp.MustCompile(`^#\s*Number of points:\s*(\d+)`)
)

// columns start each line. Pairs of numbers follow, one for each image that shows the point.
var columns = []struct {
	name string
	record.Type
}{
	{"point3d_id", record.Int64}, {"x", record.Float64}, {"y", record.Float64}, {"z", record.Float64},
	{"red", record.Uint8}, {"green", record.Uint8}, {"blue", record.Uint8}, {"error", record.Float64},
}

// IsNamed reports whether a file is one by its name and its first point, since other programs leave the comments out.
func IsNamed(path string, start []byte) bool {
	return strings.EqualFold(filepath.Base(path), "points3D.txt") && firstPoint.Match(start)
}

// Open counts the points.
func Open(input table.Input) (*table.Table, error) {
	cloud := &table.Table{}
	var stated int
	var err error
	if cloud.Rows, stated, err = count(input.SectionReader); err != nil {
		return nil, err
	}
	if cloud.Rows < stated { // People delete lines by hand, and COLMAP itself ignores the comment.
		cloud.Warnf("has %d of the %d points that its comment counts; check that it is complete", cloud.Rows, stated)
	}
	var fields []table.Field
	stride := 0
	for _, c := range columns {
		fields = append(fields, table.Scalar(c.name, record.Column{Type: c.Type, Offset: stride}))
		stride += c.Size()
	}
	fields[0].Role = geom.IDRole
	fields = append(fields, table.Scalar("track_length", record.Column{Type: record.Uint32, Offset: stride}))
	cloud.Strides = []int{stride + record.Uint32.Size()}
	cloud.Start = func(context.Context) (table.Pass, error) {
		return table.Pass{Parts: []table.Fill{text.NewLines(input.SectionReader).ParsedRows(cloud.Strides[0], parsePoint)}}, nil
	}
	return cloud, cloud.AssignByName(fields)
}

func count(file *io.SectionReader) (points, stated int, err error) {
	for lines := text.NewLines(file); ; {
		line, err := lines.Next()
		switch {
		case errors.Is(err, table.ErrTruncated):
			return points, stated, nil
		case err != nil:
			return 0, 0, err
		case !bytes.HasPrefix(line, []byte("#")):
			points++
		case statedCount.Match(line):
			stated, _ = strconv.Atoi(string(statedCount.FindSubmatch(line)[1])) // Too many digits give the largest count.
		}
	}
}

func parsePoint(row, line []byte) (err error) {
	for _, c := range columns {
		if line, err = text.ParseNext(row, c.Type, line); err != nil {
			return err
		}
		row = row[c.Size():]
	}
	track := polygon.CountWords(line)
	if track%2 != 0 {
		return fmt.Errorf("the point's track has %d numbers, which are not pairs; the line is damaged or the file cut short", track)
	}
	binary.LittleEndian.PutUint32(row, uint32(track/2))
	return nil
}
