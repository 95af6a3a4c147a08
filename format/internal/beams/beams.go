// Package beams reads the beam angles of a spinning LiDAR: Ouster's metadata, the calibration of Velodyne's ROS driver, or a table.
package beams

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/voxcast/voxcast/format/internal/delimited"
	"github.com/voxcast/voxcast/format/internal/table"
	"github.com/voxcast/voxcast/format/internal/text"
	"github.com/voxcast/voxcast/geom"
)

const (
	maxBytes       = 4 << 20
	defaultColumns = 1024
)

var velodyneKey = regexp.MustCompile(`(^|[\r\n])lasers:`)

// Read returns a LiDAR that stands level at the origin, and has no limit in range.
func Read(file *io.SectionReader) (geom.Lidar, error) {
	lidar := geom.Lidar{Columns: defaultColumns, Pose: geom.Pose{Rotation: geom.Identity()}}
	if file.Size() > maxBytes {
		return lidar, fmt.Errorf("a beam table has at most %d bytes, and this has %d; give a file with one elevation for each beam", maxBytes, file.Size())
	}
	data, err := io.ReadAll(text.Decode(file))
	switch {
	case err != nil:
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")), bytes.Contains(data, []byte(`"beam_altitude_angles":`)):
		err = readOuster(data, &lidar)
	case velodyneKey.Match(data):
		lidar.Beams, err = readVelodyne(data)
	default:
		lidar.Beams, err = delimited.ReadBeams(file)
	}
	if err != nil {
		return lidar, err
	}
	return lidar, lidar.Validate()
}

// ousterAngles has pointers so that a null does not pass for 0.
type ousterAngles struct {
	Altitudes []*float64 `json:"beam_altitude_angles"`
	Azimuths  []*float64 `json:"beam_azimuth_angles"`
}

// readOuster takes both the flat and the nested form of the metadata. Its azimuths run clockwise.
func readOuster(data []byte, lidar *geom.Lidar) error {
	var metadata struct {
		Mode   string        `json:"lidar_mode"`
		Nested *ousterAngles `json:"beam_intrinsics"`
		Config struct {
			Mode string `json:"lidar_mode"`
		} `json:"config_params"`
	}
	var flat ousterAngles
	if err := cmp.Or(json.Unmarshal(data, &metadata), json.Unmarshal(data, &flat)); err != nil {
		return fmt.Errorf("%s; save the sensor's metadata again", text.DescribeJSON(err, data))
	}
	angles := cmp.Or(metadata.Nested, &flat)
	if len(angles.Altitudes) == 0 {
		return errors.New("there are no beam_altitude_angles; give an Ouster sensor's metadata, or a table of elevations")
	}
	if angles.Azimuths != nil && len(angles.Azimuths) != len(angles.Altitudes) {
		return fmt.Errorf("there are %d beam_altitude_angles but %d beam_azimuth_angles; each beam needs both", len(angles.Altitudes), len(angles.Azimuths))
	}
	for i, altitude := range angles.Altitudes {
		azimuth := new(0.0)
		if angles.Azimuths != nil {
			azimuth = angles.Azimuths[i]
		}
		if altitude == nil || azimuth == nil {
			return fmt.Errorf("an angle of beam %d is null; give it in degrees", i)
		}
		lidar.Beams = append(lidar.Beams, geom.Beam{Elevation: *altitude, Azimuth: -*azimuth})
	}
	columns, _, _ := strings.Cut(cmp.Or(metadata.Config.Mode, metadata.Mode), "x")
	if count, err := strconv.Atoi(columns); err == nil {
		lidar.Columns = count
	}
	return nil
}

func readVelodyne(data []byte) (beams []geom.Beam, err error) {
	var calibration struct {
		Lasers []struct {
			Elevation *float64 `yaml:"vert_correction"`
			Azimuth   float64  `yaml:"rot_correction"`
		}
	}
	if err := yaml.Unmarshal(data, &calibration); err != nil {
		return nil, fmt.Errorf("%.200s; correct the calibration", strings.Join(strings.Fields(err.Error()), " "))
	}
	for i, laser := range calibration.Lasers {
		if laser.Elevation == nil {
			return nil, fmt.Errorf("laser %d has no vert_correction; give its elevation in radians", i)
		}
		beams = append(beams, geom.Beam{Elevation: *laser.Elevation * 180 / math.Pi, Azimuth: laser.Azimuth * 180 / math.Pi})
	}
	return beams, nil
}

// FromArray takes a beam from each row of an array: its elevation, and perhaps its azimuth.
func FromArray(array geom.Array) (geom.Lidar, error) {
	lidar := geom.Lidar{Columns: defaultColumns, Pose: geom.Pose{Rotation: geom.Identity()}}
	width := len(array.Shape)
	if width != 1 && (width != 2 || array.Shape[1] != 2) {
		return lidar, fmt.Errorf("the beams have shape %v; give their elevations in degrees as [N], or with their azimuths as [N,2]", array.Shape)
	}
	for row := range slices.Chunk(table.Floats(array.Data), width) {
		beam := geom.Beam{Elevation: row[0]}
		if width == 2 {
			beam.Azimuth = row[1]
		}
		lidar.Beams = append(lidar.Beams, beam)
	}
	return lidar, lidar.Validate()
}
