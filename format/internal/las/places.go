package las

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/voxcast/voxcast/format/internal/copc"
	"github.com/voxcast/voxcast/format/internal/laz"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// claim returns what the header says of the points' place. Bounds that are zeros, inverted or not finite say nothing.
func (r *reader) claim() *table.Claim {
	var box geom.Box
	for axis, b := range r.Bounds {
		if !(b.Min <= b.Max && b.Max-b.Min <= math.MaxFloat64) {
			return nil
		}
		box.Min[axis], box.Max[axis] = b.Min, b.Max
	}
	if box == (geom.Box{}) {
		return nil
	}
	return &table.Claim{Box: r.withRounding(box)}
}

// withRounding widens a box by a step, since writers place points before they round them.
func (r *reader) withRounding(box geom.Box) geom.Box {
	for axis, scale := range r.Scale {
		step := math.Abs(scale) + record.Slack(max(-box.Min[axis], box.Max[axis]), scale)
		box.Min[axis], box.Max[axis] = box.Min[axis]-step, box.Max[axis]+step
	}
	return box
}

func (r *reader) liesIn(box geom.Box, stored []byte) bool {
	return box.Extend(r.position(stored)) == box
}

// octree returns the nodes of a COPC file. The root counts as everywhere: it is a sample of the whole, from which a
// reader of some nodes learns the colours' depth.
func (r *reader) octree(infoRecord *io.SectionReader, points *laz.Points) (*record.Octree, error) {
	content, err := readJoined([]*io.SectionReader{infoRecord})
	if err != nil {
		return nil, err
	}
	info, err := copc.ReadInfo(content)
	if err != nil {
		return nil, err
	}
	nodes, err := copc.ReadNodes(r.file, info, r.Count)
	if err != nil {
		return nil, err
	}
	tree := &record.Octree{Center: info.Center, HalfSize: info.HalfSize, Spacing: info.Spacing}
	first, stored := 0, make([]byte, r.PointBytes)
	for i, node := range nodes {
		if !points.IsChunk(i, int64(node.At), int(node.Points)) {
			return nil, errors.New("its nodes are not the file's chunks")
		}
		part := record.Part{Span: record.Span{First: first, Rows: int(node.Points)}, Box: r.withRounding(info.Cube(node.Key))}
		if i%max(1, len(nodes)/sampleRuns) == 0 { // A chunk's first record is stored as it is.
			if err := r.read(int64(node.At), stored); err != nil {
				return nil, err
			}
			if !r.liesIn(part.Box, stored) {
				return nil, fmt.Errorf("the node %v has points outside its cube", node.Key)
			}
		}
		if node.Key == (copc.Key{}) {
			part.Box = record.Everywhere
		}
		tree.Nodes, first = append(tree.Nodes, record.Node{Part: part, Level: node.Key.Level, Cell: node.Key.Cell}), part.End()
	}
	return tree, nil
}
