package geom

// Role says what an attribute's values mean, and so how those of several points become one.
type Role int

const (
	// UnstatedRole leaves it to the attribute's name and type.
	UnstatedRole Role = iota
	// MeasurementRole is for a quantity that has a mean, such as an intensity.
	MeasurementRole
	// NormalRole is for a direction, which turns with the points.
	NormalRole
	// ClassRole is for a category, of which the most common stands for several points.
	ClassRole
	// IDRole is for a number that names something, a flag or a return's number. It is never averaged.
	IDRole
	// TimeRole is for the moment at which a point was measured. It is never averaged.
	TimeRole
	// TextRole is for words. Each row is their bytes as uint8, with zeros after them.
	TextRole
)
