package numpy

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	// metadataName is the array of bytes that holds, as JSON, what a cloud has besides its values.
	metadataName = "voxcast_metadata"
	// metadataVersion changes when a key's meaning does. A reader ignores keys that it does not know.
	metadataVersion  = 1
	maxMetadataBytes = 128 << 20
)

// The words for each geom.Frame, geom.Role and geom.Coordinates.
var (
	frameNames      = []string{"", "camera", "y_up"}
	roleNames       = []string{"", "measurement", "normal", "class", "id", "time", "text"}
	coordinateNames = []string{"", "sensor", "world"}
)

type metadata struct {
	Version      float64                      `json:"version"`
	Frame        string                       `json:"frame,omitempty"`
	Georeference *georeference                `json:"georeference,omitempty"`
	Viewpoint    *viewpoint                   `json:"viewpoint,omitempty"`
	Width        int                          `json:"width,omitempty"`
	Height       int                          `json:"height,omitempty"`
	ColorBits    int                          `json:"color_bits,omitempty"`
	Averaged     bool                         `json:"averaged,omitempty"`
	Attributes   map[string]attributeMetadata `json:"attributes,omitempty"`
}

type georeference struct {
	WKT             text        `json:"wkt,omitempty"`
	GeoKeys         []uint16    `json:"geo_keys,omitempty"`
	GeoDoubles      []number    `json:"geo_doubles,omitempty"`
	GeoASCII        text        `json:"geo_ascii,omitempty"`
	AdjustedGPSTime bool        `json:"adjusted_gps_time,omitempty"`
	Scale           geom.Vec3   `json:"scale,omitzero"`
	Offset          geom.Vec3   `json:"offset,omitzero"`
	Computed        bool        `json:"computed,omitempty"`
	EightBitColor   bool        `json:"eight_bit_color,omitempty"`
	LAS             lasMetadata `json:"las,omitzero"`
	Unit            string      `json:"unit,omitempty"`
	HeightUnit      string      `json:"height_unit,omitempty"`
}

type viewpoint struct {
	Position    geom.Vec3 `json:"position"`
	Rotation    geom.Mat3 `json:"rotation"`
	Coordinates string    `json:"coordinates,omitempty"`
}

func (v viewpoint) pose() geom.Pose { return geom.Pose{Rotation: v.Rotation, Position: v.Position} }

type attributeMetadata struct {
	Role   string  `json:"role,omitempty"`
	NoData *number `json:"no_data,omitempty"`
	// Type is that of integers which were saved as floats, to have NaN for their mark.
	Type        string   `json:"type,omitempty"`
	Description text     `json:"description,omitempty"`
	Packing     *packing `json:"packing,omitempty"`
}

type packing struct {
	Type   string `json:"type"`
	Scale  number `json:"scale"`
	Offset number `json:"offset"`
}

// encodeMetadata describes a cloud of so many rows, whose attributes have the names and types of stored in the archive.
// It returns nil if there is nothing to say.
func encodeMetadata(schema *geom.Cloud, stored []geom.NamedArray, rows int) ([]byte, error) {
	m := metadata{Version: metadataVersion, Frame: nameOf(schema.Frame, frameNames), Attributes: map[string]attributeMetadata{}}
	if g := schema.Georeference; g != nil {
		m.Georeference = &georeference{
			text(g.WKT), g.GeoKeys, converted[number](g.GeoDoubles), text(g.GeoASCII), g.AdjustedGPSTime, g.Scale, g.Offset, g.Computed, g.EightBitColor,
			encodeLAS(g.LAS), g.Unit, g.HeightUnit,
		}
	}
	if v := schema.Viewpoint; v != nil {
		m.Viewpoint = &viewpoint{v.Pose.Position, v.Pose.Rotation, nameOf(v.Coordinates, coordinateNames)}
	}
	if output.IsImage(schema, rows) {
		m.Width, m.Height = schema.Width, schema.Height
	}
	for i, a := range schema.Attributes {
		own := attributeMetadata{Role: nameOf(a.Role, roleNames), NoData: (*number)(a.NoData), Description: text(a.Description)}
		if was := record.ElementType(a.Data); was != record.ElementType(stored[i].Data) {
			own.Type = was.String()
		}
		if p := a.Packing; p != nil {
			own.Packing = &packing{p.Type, number(p.Scale), number(p.Offset)}
		}
		if own != (attributeMetadata{}) {
			m.Attributes[stored[i].Name] = own
		}
	}
	if m.Frame == "" && m.Georeference == nil && m.Viewpoint == nil && m.Width == 0 && len(m.Attributes) == 0 {
		return nil, nil
	}
	m.ColorBits, m.Averaged = schema.ColorBits, schema.Averaged // These alone are not worth an array.
	content, err := json.Marshal(m)
	if err != nil {
		return nil, fmt.Errorf("the scale and offset must be finite: %w", err)
	}
	if len(content) == rows { // A reader would take it for an attribute.
		content = append(content, ' ')
	}
	return content, nil
}

// Metadata returns the array that describes a cloud whose attributes keep their names, or none.
func Metadata(cloud *geom.Cloud) ([]geom.NamedArray, error) {
	content, err := encodeMetadata(cloud, cloud.Attributes, cloud.Len())
	if content == nil {
		return nil, err
	}
	return []geom.NamedArray{{Name: metadataName, Array: geom.NewArray(content, len(content))}}, nil
}

// metadata returns none for an archive without any.
func (z *Archive) metadata() (m metadata, err error) {
	if !z.has(metadataName) {
		return m, nil
	}
	a, err := z.array(metadataName)
	if err != nil {
		return m, inArray(metadataName, err)
	}
	if a.value != record.Uint8 || a.count() > maxMetadataBytes {
		return m, inArray(metadataName, fmt.Errorf("it must be up to %d bytes of JSON, as uint8; save the archive without it", maxMetadataBytes))
	}
	content := make([]byte, a.count())
	if err = a.readAll(content); err == nil {
		m, err = decodeMetadata(content)
	}
	if err != nil {
		return m, inArray(metadataName, err)
	}
	return m, nil
}

func decodeMetadata(content []byte) (m metadata, err error) {
	// A later version may give a key another type, so the version is read alone.
	var head struct{ Version float64 }
	if err = json.Unmarshal(content, &head); err == nil && head.Version > metadataVersion {
		return m, table.OfKind(table.ErrVersion, fmt.Errorf("it has version %g, and this program reads version %d; update Voxcast", head.Version, metadataVersion))
	}
	if err == nil {
		err = json.Unmarshal(content, &m)
	}
	if err == nil {
		err = m.check()
	}
	if err != nil {
		return m, fmt.Errorf("it is damaged (%.200q); save the archive again, or without it", err.Error())
	}
	return m, nil
}

func (m metadata) check() error {
	if m.Version != metadataVersion {
		return errors.New("it states no version")
	}
	if !slices.Contains(frameNames, m.Frame) {
		return fmt.Errorf("there is no frame %s", m.Frame)
	}
	if v := m.Viewpoint; v != nil {
		if !slices.Contains(coordinateNames, v.Coordinates) {
			return fmt.Errorf("there are no %s coordinates", v.Coordinates)
		}
		if err := v.pose().Validate(); err != nil {
			return err
		}
	}
	for _, a := range m.Attributes {
		if !slices.Contains(roleNames, a.Role) {
			return fmt.Errorf("there is no role %s", a.Role)
		}
	}
	return nil
}

// describe gives a table the metadata. That of an attribute which is no longer there is ignored.
func (m metadata) describe(t *table.Table) {
	t.Frame, t.ColorBits, t.Averaged = geom.Frame(slices.Index(frameNames, m.Frame)), m.ColorBits, m.Averaged
	if g := m.Georeference; g != nil {
		t.Georeference = &geom.Georeference{
			WKT: string(g.WKT), GeoKeys: g.GeoKeys, GeoDoubles: converted[float64](g.GeoDoubles), GeoASCII: string(g.GeoASCII),
			AdjustedGPSTime: g.AdjustedGPSTime, Scale: g.Scale, Offset: g.Offset, Computed: g.Computed, EightBitColor: g.EightBitColor,
			LAS: g.LAS.decode(), Unit: g.Unit, HeightUnit: g.HeightUnit,
		}
	}
	if v := m.Viewpoint; v != nil {
		t.Viewpoint = &geom.Viewpoint{Pose: v.pose(), Coordinates: geom.Coordinates(slices.Index(coordinateNames, v.Coordinates))}
	}
	if output.IsImage(&geom.Cloud{Width: m.Width, Height: m.Height}, t.Rows) {
		t.Width, t.Height = m.Width, m.Height
	}
	for i, field := range t.Attributes {
		own := m.Attributes[field.Name]
		t.Attributes[i].Role, t.Attributes[i].NoData = geom.Role(slices.Index(roleNames, own.Role)), (*float64)(own.NoData)
		if t.Attributes[i].Description = string(own.Description); own.Packing != nil {
			t.Attributes[i].Packing = &geom.Packing{Type: own.Packing.Type, Scale: float64(own.Packing.Scale), Offset: float64(own.Packing.Offset)}
		}
	}
}

func nameOf[T geom.Frame | geom.Role | geom.Coordinates](value T, names []string) string {
	if value < 0 || int(value) >= len(names) {
		return ""
	}
	return names[value]
}

func converted[To, From number | float64](values []From) (all []To) {
	for _, value := range values {
		all = append(all, To(value))
	}
	return all
}

// number is "NaN", "+Inf" or "-Inf" where JSON has no number for it.
type number float64

func (n number) MarshalJSON() ([]byte, error) {
	if value := float64(n); math.IsNaN(value) || math.IsInf(value, 0) {
		return json.Marshal(fmt.Sprint(value))
	}
	return json.Marshal(float64(n))
}

func (n *number) UnmarshalJSON(content []byte) error {
	word := string(content)
	if unquoted, err := strconv.Unquote(word); err == nil {
		word = unquoted
	}
	value, err := strconv.ParseFloat(word, 64)
	*n = number(value)
	return err
}

// text is a list of its bytes if it is not UTF-8, as that of older LAS files may not be.
type text string

func (t text) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(t)) {
		return json.Marshal(string(t))
	}
	codes := make([]int, len(t))
	for i := range codes {
		codes[i] = int(t[i])
	}
	return json.Marshal(codes)
}

func (t *text) UnmarshalJSON(content []byte) error {
	if content[0] != '[' {
		return json.Unmarshal(content, (*string)(t))
	}
	var codes []byte
	err := json.Unmarshal(content, &codes)
	*t = text(codes)
	return err
}
