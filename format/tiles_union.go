package format

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// LAS's older point formats hold the scan angle in whole degrees, and the newer ones in finer steps by another name.
const coarseAngle, fineAngle = "scan_angle_rank", "scan_angle"

// union is what a cloud must have to hold the points of several files.
type union struct {
	// like has the types and attributes, and no points. Its Colors are nil if there are none.
	// Until a file has points, it is the first file.
	like    *geom.Cloud
	members []member
	systems systems
	remarks remarks
	// refinesAngles says that coarse scan angles are given as fine ones.
	refinesAngles bool
}

// member is a file that has points.
type member struct {
	path              string
	hasColor, isBatch bool
	attributes        []string
}

func (u *union) add(ctx context.Context, path string, file *File) error {
	u.respell(file)
	own, err := file.Schema(ctx)
	if err != nil {
		return err
	}
	for _, words := range file.table.Warnings {
		u.remarks.add(path, words)
	}
	if file.Len() == 0 {
		u.like = cmp.Or(u.like, own)
		return nil
	}
	if len(u.members) == 0 {
		u.like = &geom.Cloud{Points: own.Points, Frame: own.Frame, Viewpoint: own.Viewpoint}
	} else if !reflect.DeepEqual(own.Viewpoint, u.like.Viewpoint) {
		u.like.Viewpoint = nil
	}
	if _, double := own.Points.Data.([]float64); double {
		u.like.Points = own.Points
	}
	if bits := file.table.MostColorBits(); file.HasColor() && u.like.Colors == nil {
		u.like.Colors, u.like.ColorBits = []float32{}, bits
	} else if file.HasColor() && u.like.ColorBits != 0 && (bits == 0 || bits > u.like.ColorBits) {
		u.like.ColorBits = bits
	}
	u.like.Averaged = u.like.Averaged || own.Averaged
	u.omit(own.Omitted...)
	added := member{path: path, hasColor: file.HasColor(), isBatch: len(file.table.RowSplits) > 2}
	for _, a := range own.Attributes {
		if err := u.addAttribute(a); err != nil {
			return err
		}
		added.attributes = append(added.attributes, a.Name)
	}
	u.members = append(u.members, added)
	u.like.PartlyColored = u.like.PartlyColored || own.PartlyColored || added.hasColor != u.members[0].hasColor
	switch {
	case file.IsGrid():
		u.remarks.add(path, "is a voxel grid; its voxels' centres are used")
	case file.HasFaces():
		u.remarks.add(path, "is a mesh; only its vertices are used")
	}
	if file.table.Georeference != nil {
		u.like.Georeference = &u.systems.joined
	}
	return u.systems.add(path, file.table.Georeference, attribute.Find(own.Attributes, "gps_time") >= 0)
}

func (u *union) omit(things ...string) {
	for _, thing := range things {
		if !slices.Contains(u.like.Omitted, thing) {
			u.like.Omitted = append(u.like.Omitted, thing)
		}
	}
}

// respell gives a file's well-known attributes the names that earlier files have for them.
// It keeps words apart from numbers of the same name.
func (u *union) respell(file *File) {
	fields := file.table.Attributes
	for i := 0; i < len(fields) && len(u.members) > 0; i++ {
		if at := indexOf(u.like, fields[i].Name); at >= 0 && attribute.IsText(u.like.Attributes[at]) != (fields[i].Role == geom.TextRole) {
			fields[i].Name += "_2"
		}
		at := attribute.Find(u.like.Attributes, fields[i].Name)
		if at < 0 || fields[i].Role == geom.TextRole || attribute.RoleOfName(fields[i].Name) == geom.UnstatedRole {
			continue
		}
		known := u.like.Attributes[at]
		if record.Width(known.Shape) == len(fields[i].Columns) && !slices.ContainsFunc(fields, func(f table.Field) bool { return f.Name == known.Name }) {
			fields[i].Name = known.Name
		}
	}
}

func indexOf(cloud *geom.Cloud, attribute string) int {
	return slices.IndexFunc(cloud.Attributes, func(a geom.NamedArray) bool { return a.Name == attribute })
}

func (u *union) addAttribute(attribute geom.NamedArray) error {
	at := indexOf(u.like, attribute.Name)
	if at < 0 {
		u.like.Attributes = append(u.like.Attributes, attribute)
		return nil
	}
	known := &u.like.Attributes[at]
	if known.Role == geom.TextRole && attribute.Role == geom.TextRole {
		known.Shape = []int{0, max(record.Width(known.Shape), record.Width(attribute.Shape))}
		return nil
	}
	own, earlier := record.ElementType(attribute.Data), record.ElementType(known.Data)
	common := commonType(own, earlier)
	if common == 0 || !slices.Equal(rowShape(known.Array), rowShape(attribute.Array)) {
		first := u.members[slices.IndexFunc(u.members, func(m member) bool { return slices.Contains(m.attributes, attribute.Name) })]
		return fmt.Errorf("the attribute %q is %v%v, which cannot be joined with the %v%v of %s; rename or remove it in one of them",
			attribute.Name, own, attribute.Shape[1:], earlier, known.Shape[1:], first.path)
	}
	known.Data, known.Role, known.NoData = common.Make(0), cmp.Or(known.Role, attribute.Role), cmp.Or(known.NoData, attribute.NoData)
	if !reflect.DeepEqual(known.Packing, attribute.Packing) {
		known.Packing = nil
	}
	return nil
}

// rowShape leaves out axes of length 1, so that [N] joins with the [N,1] that Open3D's tensors have.
func rowShape(array geom.Array) []int {
	return slices.DeleteFunc(slices.Clone(array.Shape[1:]), func(length int) bool { return length == 1 })
}

// commonType returns the smallest type that holds all values of two others, or 0 if there is none.
func commonType(a, b record.Type) record.Type {
	holds := func(wide, narrow record.Type) bool {
		return wide == narrow || narrow == record.Bool ||
			(wide.Size() > narrow.Size() && (wide.Kind() == 'f' || wide.Kind() == narrow.Kind() || narrow.Kind() == 'u'))
	}
	for t := record.Bool; t <= record.Float64; t++ {
		if t != record.Float16 && holds(t, a) && holds(t, b) {
			return t
		}
	}
	return 0
}

// joinAngles keeps one scan angle if some files have the fine one, and only others the coarse one.
func (u *union) joinAngles() {
	fine, coarse := indexOf(u.like, fineAngle), indexOf(u.like, coarseAngle)
	if fine < 0 || coarse < 0 || slices.ContainsFunc(u.members, func(m member) bool {
		return slices.Contains(m.attributes, fineAngle) && slices.Contains(m.attributes, coarseAngle)
	}) {
		return
	}
	_, isFine := u.like.Attributes[fine].Data.([]int16)
	_, isCoarse := u.like.Attributes[coarse].Data.([]int8)
	if u.refinesAngles = isFine && isCoarse; u.refinesAngles {
		u.like.Attributes = slices.Delete(u.like.Attributes, coarse, coarse+1)
	}
}

func (u *union) warnings(keepsRowSplits bool) []string {
	all := slices.Concat(u.remarks, u.systems.remarks())
	for _, m := range u.members {
		if m.isBatch && !keepsRowSplits {
			all.add(m.path, "has row splits; its items are joined like the tiles")
		}
		if u.like.Colors != nil && !m.hasColor {
			all.add(m.path, "has no colours, which other tiles have; its points are black, and do not count towards a voxel's colour")
		}
		var lacking, unknown []string
		for _, a := range u.like.Attributes {
			// A flag that is not there is not set, and a mark says what is so.
			isHarmless := flagBit(a.Name) >= 0 || attribute.Same(a.Name, packedFlags) || a.NoData != nil
			switch {
			case isHarmless || slices.Contains(m.attributes, a.Name):
			case takesNaN(a):
				unknown = append(unknown, fmt.Sprintf("%.60q", a.Name))
			case a.Name != fineAngle || !u.refinesAngles || !slices.Contains(m.attributes, coarseAngle):
				lacking = append(lacking, fmt.Sprintf("%.60q", a.Name))
			}
		}
		if lacking != nil {
			all.add(m.path, "has no "+oneOf(lacking)+", which other tiles have; its points get zeros there")
		}
		if unknown != nil {
			all.add(m.path, "has no "+oneOf(unknown)+", which other tiles have; its points get NaN there")
		}
	}
	return all.lines()
}
