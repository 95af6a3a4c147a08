package wire

import (
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/layer"
)

// Done ends a request that has no other reply, or no more of them.
type Done struct {
	Envelope
	Superseded bool `json:"superseded,omitzero"`
}

// Error ends a request that failed. A warning has the same keys.
type Error struct {
	Envelope
	Message string `json:"message"`
}

// Tile has the arrays cell and color.
type Tile struct {
	Envelope
	Model    int       `json:"model"`
	Layer    int       `json:"layer"`
	Key      string    `json:"key"`
	Level    int       `json:"level"`
	Corner   geom.Vec3 `json:"corner"`
	CellSize float64   `json:"cell_size"`
	Children [8]int    `json:"children"`
}

// Mesh has the arrays position, color and triangle.
type Mesh struct {
	Envelope
	Model  int       `json:"model"`
	Layer  int       `json:"layer"`
	Origin geom.Vec3 `json:"origin"`
}

// HitMap has the arrays color and depth.
type HitMap struct {
	Envelope
	Model   int      `json:"model"`
	Mode    string   `json:"mode"`
	Quality string   `json:"quality"`
	Width   int      `json:"width"`
	Height  int      `json:"height"`
	Seconds float64  `json:"seconds"`
	Rays    int64    `json:"rays"`
	Near    float64  `json:"near"`
	Far     float64  `json:"far"`
	Ramp    []string `json:"ramp,omitzero"`
}

// Picked has no Hit for a miss. A hit's Layer is an id here.
type Picked struct {
	Envelope
	Hit *layer.Pick `json:"hit"`
}

// Sweep has the arrays range and offset, and for a LiDAR reach. With no Sensor it has none.
type Sweep struct {
	Envelope
	Sensor        *Sensor   `json:"sensor"`
	Model         int       `json:"model"`
	Width         int       `json:"width"`
	Height        int       `json:"height"`
	Returns       int       `json:"returns"`
	Rays          int       `json:"rays"`
	Seconds       float64   `json:"seconds"`
	Elevations    []float64 `json:"elevations,omitzero"`
	MaxRange      float64   `json:"max_range,omitzero"`
	ReachWidth    int       `json:"reach_width,omitzero"`
	ReachHeight   int       `json:"reach_height,omitzero"`
	ReachTop      float64   `json:"reach_top"`
	ReachBottom   float64   `json:"reach_bottom"`
	ReachRotation geom.Mat3 `json:"reach_rotation,omitzero"`
}

// Presenter tells guests what the presenter sees.
type Presenter struct {
	Envelope
	Camera  Camera `json:"camera"`
	Mode    string `json:"mode"`
	Picture string `json:"picture,omitzero"`
}

// Command is a line for a shell, with a Note if it needs more than pasting.
type Command struct {
	Envelope
	Line string `json:"line"`
	Note string `json:"note,omitzero"`
}

// Flight is a fly-through's viewpoints, and the pose of each of its frames.
type Flight struct {
	Envelope
	FPS        float64     `json:"fps"`
	Viewpoints []Viewpoint `json:"viewpoints"`
	Poses      []Pose      `json:"poses"`
}

// Viewpoint is a pose that a flight passes at Time, in seconds.
type Viewpoint struct {
	Time float64 `json:"time"`
	Pose
}
