package geom

import "fmt"

// Frame says how a cloud's axes lie, so that a picture of it can be upright.
type Frame int

const (
	// WorldFrame has z up.
	WorldFrame Frame = iota
	// CameraFrame is that of a depth camera at the origin: x right, y down, z forward.
	CameraFrame
	// YUpFrame is that of glTF: y up, and z towards someone who faces the model.
	YUpFrame
)

// Cloud is a set of points with optional colours and other attributes.
type Cloud struct {
	// Points is [N,D], float32 or float64. D is 3 except in array files. Points may be NaN or infinite.
	Points Array
	// Colors holds red, green and blue from 0 to 1 for each point, or nothing.
	Colors []float32
	// ColorBits is 8 or 16 if the colours were stored as integers of so many bits, and else 0.
	ColorBits int
	// PartlyColored says that some points have no colour, because their tile or scan had none. Their channels are
	// negative zero, which reads as black and enters no voxel's colour.
	PartlyColored bool
	// Attributes are the other per-point values, each of N rows.
	Attributes []NamedArray
	// RowSplits, if set, cuts the points into items: item b is rows RowSplits[b] up to RowSplits[b+1].
	RowSplits []int64
	// Frame says which way is up in pictures, and which side estimated normals face.
	Frame Frame
	// Georeference is nil if the file had none.
	Georeference *Georeference
	// Viewpoint is nil unless the points come from one sensor whose pose is known.
	Viewpoint *Viewpoint
	// Width and Height, if their product is the number of points, make the points the pixels of an image, row by row.
	Width, Height int
	// Averaged says that colours and attributes are means of stored ones, and have no more true digits than those had.
	// A file then rounds them to the ColorBits and to each Packing, where it would otherwise keep every digit.
	Averaged bool
	// Omitted names, for people, what the cloud's source has and the cloud has not. Writers count it as lost.
	Omitted []string
}

// NewCloud wraps x, y, z triples, without copying them, as a cloud.
func NewCloud[T float32 | float64](xyz []T) *Cloud {
	return &Cloud{Points: NewArray(xyz, len(xyz)/3, 3)}
}

// Len returns the number of points, finite or not.
func (c *Cloud) Len() int { return c.Points.Rows() }

// HasColor reports whether each point has a colour. A cloud without points has colours unless Colors is nil, so
// that an empty result keeps the fields of a full one.
func (c *Cloud) HasColor() bool { return c.Colors != nil && len(c.Colors) == 3*c.Len() }

// Dims returns the number of coordinates of each point.
func (c *Cloud) Dims() int {
	if len(c.Points.Shape) != 2 {
		return 0
	}
	return c.Points.Shape[1]
}

// Point returns the first three coordinates of point i, with zeros for any that it lacks.
func (c *Cloud) Point(i int) Vec3 {
	var p Vec3
	dims := c.Dims()
	switch data := c.Points.Data.(type) {
	case []float32:
		for axis := range min(dims, 3) {
			p[axis] = float64(data[i*dims+axis])
		}
	case []float64:
		copy(p[:], data[i*dims:(i+1)*dims])
	}
	return p
}

// Attribute returns the attribute of that name, and whether there is one. Assert its Data to the type that it was
// stored in, such as []uint16.
func (c *Cloud) Attribute(name string) (Array, bool) {
	for _, attribute := range c.Attributes {
		if attribute.Name == name {
			return attribute.Array, true
		}
	}
	return Array{}, false
}

// Bounds returns the box around the finite points, and how many those are.
func (c *Cloud) Bounds() (box Box, finite int) {
	switch data := c.Points.Data.(type) {
	case []float32:
		return boundsOf(data, c.Len(), c.Dims())
	case []float64:
		return boundsOf(data, c.Len(), c.Dims())
	}
	return EmptyBox(), 0
}

func boundsOf[T float32 | float64](data []T, rows, dims int) (box Box, finite int) {
	box = EmptyBox()
	for i := range rows {
		var p Vec3
		for axis, value := range data[i*dims:][:min(dims, 3)] {
			p[axis] = float64(value)
		}
		// Nearly every point lies inside the box so far, which also shows that it is finite.
		if p[0] >= box.Min[0] && p[0] <= box.Max[0] && p[1] >= box.Min[1] && p[1] <= box.Max[1] && p[2] >= box.Min[2] && p[2] <= box.Max[2] {
			finite++
		} else if p.IsFinite() {
			box = box.Extend(p)
			finite++
		}
	}
	return box, finite
}

// Validate reports a cloud whose parts do not fit together.
func (c *Cloud) Validate() error {
	if c == nil {
		return errNilSource
	}
	if err := c.Points.Validate(); err != nil {
		return fmt.Errorf("points: %w", err)
	}
	switch c.Points.Data.(type) {
	case []float32, []float64:
	default:
		return fmt.Errorf("points are %T; they must be float32 or float64", c.Points.Data)
	}
	if c.Dims() == 0 {
		return fmt.Errorf("points have shape %v; it must be [N,D]", c.Points.Shape)
	}
	if len(c.Colors) != 0 && len(c.Colors) != 3*c.Len() {
		return fmt.Errorf("%d points need %d colour values, but there are %d", c.Len(), 3*c.Len(), len(c.Colors))
	}
	if c.Viewpoint != nil {
		if err := c.Viewpoint.Pose.Validate(); err != nil {
			return fmt.Errorf("viewpoint: %w", err)
		}
	}
	for _, attribute := range c.Attributes {
		if err := attribute.Validate(); err != nil {
			return fmt.Errorf("attribute %q: %w", attribute.Name, err)
		}
		if len(attribute.Shape) == 0 || attribute.Rows() != c.Len() {
			return fmt.Errorf("attribute %q has shape %v, but there are %d points", attribute.Name, attribute.Shape, c.Len())
		}
	}
	return nil
}
