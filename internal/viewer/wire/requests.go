package wire

import "github.com/voxcast/voxcast/geom"

// Request is whatever a client sends. Its type says which keys count.
type Request struct {
	Envelope
	Operate  // operate, shade
	Playback // play

	Size    float64   `json:"size,omitzero"`    // voxelize
	By      string    `json:"by,omitzero"`      // color
	Up      geom.Vec3 `json:"up,omitzero"`      // orient
	Box     *Box      `json:"box,omitzero"`     // clip
	Device  string    `json:"device,omitzero"`  // use_device
	Layer   int       `json:"layer,omitzero"`   // any request about a layer
	Visible bool      `json:"visible,omitzero"` // show_layer
	Sensor  *Sensor   `json:"sensor,omitzero"`  // sensor
	Camera  Camera    `json:"camera,omitzero"`  // present, cast, pick, command
	Mode    string    `json:"mode,omitzero"`    // present, cast, command
	Picture string    `json:"picture,omitzero"` // present
	Quality string    `json:"quality,omitzero"` // cast
	Model   int       `json:"model,omitzero"`   // tiles, mesh
	Tiles   []TileID  `json:"tiles,omitzero"`   // tiles
	X       float64   `json:"x,omitzero"`       // pick
	Y       float64   `json:"y,omitzero"`       // pick
	Brief   bool      `json:"brief,omitzero"`   // pick
	Of      string    `json:"of,omitzero"`      // command
	Path    string    `json:"path,omitzero"`    // flight
	FPS     float64   `json:"fps,omitzero"`     // flight

	Range [2]float64 `json:"range,omitzero"` // color
	Keep  bool       `json:"keep,omitzero"`  // remove_layer

	Keys   []string `json:"keys,omitzero"`   // nodes
	Whole  bool     `json:"whole,omitzero"`  // nodes
	Points bool     `json:"points,omitzero"` // pick
	Radius float64  `json:"radius,omitzero"` // pick

	Filter   *Filter     `json:"filter,omitzero"`   // filter
	Vertices []geom.Vec3 `json:"vertices,omitzero"` // profile, volume, export
	Width    float64     `json:"width,omitzero"`    // profile, export
	Base     *float64    `json:"base,omitzero"`     // volume
}

// Pose is where a picture is seen from. FOV is horizontal, in degrees.
type Pose struct {
	Eye    geom.Vec3 `json:"eye"`
	Target geom.Vec3 `json:"target"`
	Up     geom.Vec3 `json:"up"`
	FOV    float64   `json:"fov"`
}

// Camera is a pinhole camera, or an orthographic one if PixelSize is above 0.
type Camera struct {
	Eye       geom.Vec3 `json:"eye"`
	Target    geom.Vec3 `json:"target"`
	Up        geom.Vec3 `json:"up"`
	FOV       float64   `json:"fov"`
	Width     int       `json:"width"`
	Height    int       `json:"height"`
	PixelSize float64   `json:"pixel_size,omitzero"`
}

// Box is a geom.Box with the protocol's keys.
type Box struct {
	Min geom.Vec3 `json:"min"`
	Max geom.Vec3 `json:"max"`
}

// Sensor is of the Kind "lidar", with Model, Position and Yaw, or "camera", with Camera.
type Sensor struct {
	Kind     string    `json:"kind"`
	Model    string    `json:"model,omitzero"`
	Position geom.Vec3 `json:"position"`
	Yaw      float64   `json:"yaw"`
	Tilt     float64   `json:"tilt,omitzero"`
	Range    float64   `json:"range,omitzero"`
	Camera   Camera    `json:"camera,omitzero"`
}

// TileID names a tile of a model.
type TileID struct {
	Layer int    `json:"layer"`
	Key   string `json:"key"`
}
