package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/viewer/viewerclient"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

const (
	picks      = 15
	pickRadius = 6
)

type timing struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

// visits are what clients of a viewer of one cloud have measured.
type visits struct {
	Timings     []timing `json:"timings"`
	ResidentMiB float64  `json:"resident_mib"`
	DeviceName  string   `json:"device_name"`

	cloud   cloud
	command []string
}

// timeViewer runs a `voxcast view` command twice: with an empty cache, and with the one that it has filled.
func timeViewer(c cloud, command []string) error {
	v := &visits{cloud: c, command: append(command, "--json", "--no-open", "--listen", "127.0.0.1:0")}
	if err := v.visit(v.first); err != nil {
		return err
	}
	if err := v.visit(v.second); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(v)
}

func (v *visits) note(name string, since time.Time) {
	v.Timings = append(v.Timings, timing{name, time.Since(since).Seconds()})
}

// visit lends work a client of a new server, and the time at which that was started.
func (v *visits) visit(work func(*viewerclient.Client, time.Time) error) error {
	ctx, stop := context.WithCancel(context.Background())
	server := exec.CommandContext(ctx, v.command[0], v.command[1:]...)
	server.Stderr, server.Cancel = os.Stderr, func() error { return server.Process.Signal(os.Interrupt) }
	defer func() {
		stop()
		_ = server.Wait() // It was interrupted.
	}()
	printed, err := server.StdoutPipe()
	started := time.Now()
	if err = cmp.Or(err, server.Start()); err != nil {
		return err
	}
	var links struct {
		URL        string `json:"url"`
		DeviceName string `json:"device_name"`
	}
	if err := json.NewDecoder(printed).Decode(&links); err != nil {
		return fmt.Errorf("the viewer printed no URL: %w", err)
	}
	client, err := viewerclient.Dial(ctx, links.URL)
	if err != nil {
		return err
	}
	if err := work(client, started); err != nil {
		return err
	}
	peak, err := peakMiB(server.Process.Pid)
	v.ResidentMiB, v.DeviceName = max(v.ResidentMiB, peak), links.DeviceName
	return err
}

func peakMiB(pid int) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)
	if peak == nil {
		return 0, cmp.Or(err, errors.New("the viewer has ended"))
	}
	kib, err := strconv.ParseFloat(string(peak[1]), 64)
	return kib / 1024, err
}

func (v *visits) first(client *viewerclient.Client, started time.Time) error {
	if err := v.picture(client, "first_picture", started); err != nil {
		return err
	}
	scene := client.Scene
	scene.Home.Width, scene.Home.Height = 1280, 720
	shot, err := client.Cast(scene.Home, "shaded", "draft")
	v.note("first_hit_map", started)
	if err = cmp.Or(err, v.cloud.checkHitMap(scene.Home, shot, scene.Layers[0].Size)); err != nil {
		return err
	}
	if err := v.awaitIndex(client); err != nil {
		return err
	}
	v.note("indexed", started)
	return nil
}

// second makes the picks, so that they are of the index as it was kept.
func (v *visits) second(client *viewerclient.Client, started time.Time) error {
	if err := v.picture(client, "opened_again", started); err != nil {
		return err
	}
	if err := v.awaitIndex(client); err != nil {
		return err
	}
	// From afar a cone holds more points than the oracle could go through.
	return errors.Join(v.pick(client, "near_pick", 60, true), v.pick(client, "far_pick", v.cloud.side, false))
}

// picture waits for the coarsest voxels and real points.
func (v *visits) picture(client *viewerclient.Client, name string, started time.Time) error {
	if _, err := client.FirstLevel(0); err != nil {
		return err
	}
	nodes, err := client.Nodes(client.Scene.Layers[0].ID, "r")
	if v.note(name, started); err != nil || len(nodes) != 1 {
		return cmp.Or(err, errors.New("there is no root node"))
	}
	return v.cloud.checkRoot(&nodes[0])
}

// awaitIndex also waits for the voxels that are made once the index is complete.
func (v *visits) awaitIndex(client *viewerclient.Client) error {
	if err := client.AwaitScene(func(scene wire.Scene) bool { return scene.Layers[0].Indexing == nil }); err != nil {
		return err
	}
	if l := client.Scene.Layers[0]; len(client.Scene.Layers) != 1 || l.Points != v.cloud.points || len(l.Notes) > 0 {
		return fmt.Errorf("the first of %d layers has %d points and the notes %q; want one of %d points", len(client.Scene.Layers), l.Points, l.Notes, v.cloud.points)
	}
	return nil
}

// pick notes the median time of picks at scattered places, each seen at a slant from a height.
func (v *visits) pick(client *viewerclient.Client, name string, height float64, isNearest bool) error {
	var seconds []float64
	for i := range uint64(picks) {
		x, y := v.cloud.side*(0.1+0.8*fraction(hash(i))), v.cloud.side*(0.1+0.8*fraction(hash(i)>>32))
		target := geom.Vec3{x, y, ground(x, y)}.Add(offset)
		camera := wire.Camera{Eye: target.Add(geom.Vec3{height / 2, 0, height}), Target: target, Up: geom.Vec3{0, 0, 1}, FOV: 60, Width: 1280, Height: 720}
		started := time.Now()
		picked, err := client.PickPoint(camera, 640, 360, pickRadius)
		seconds = append(seconds, time.Since(started).Seconds())
		if err = cmp.Or(err, v.cloud.checkPick(camera, picked, isNearest)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	slices.Sort(seconds)
	v.Timings = append(v.Timings, timing{name, seconds[picks/2]})
	return nil
}
