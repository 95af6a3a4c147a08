package op

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/host/atomicfile"
	"github.com/voxcast/voxcast/internal/input"
)

// Job is one run of a step: what its operation is given, and where it leaves its warnings and files.
type Job struct {
	*Step
	// Reader opens files, and holds the warnings of the whole chain.
	Reader *input.Reader
	// Entries are the inputs. After the first step of a chain, the first is what the step before has given.
	Entries []input.Entry
	// Input is the entries, opened and joined, unless the operation keeps them Separate.
	Input *input.Item
	// Kinds are those that the input may be of.
	Kinds Kind
	// IsFed says that a batch or an earlier step gives the input, and IsLast that no step follows.
	IsFed, IsLast bool
	// Earlier are the steps of the chain before this one.
	Earlier []*Step
	// Next is the operation of the step that follows, or nil.
	Next *Operation
	// Tile is set if a batch lends the chain's input the points of its neighbours.
	Tile *input.Buffered
	// Protected are the files that the chain reads, which no output may replace.
	Protected []string
	Started   time.Time

	// Unit is that of the inputs' x and y, if they state one. Read sets it.
	Unit crs.Unit

	// Device is set for Run.
	Device *engine.Device
	// Drafts holds what Write has written until the whole chain has succeeded.
	Drafts *atomicfile.Group
	// Files are those that Write has written, and Lost is what their formats could not hold.
	Files, Lost []string

	owned []io.Closer
}

// Result is what an operation gives.
type Result struct {
	// Value goes to the next step or to the output: a geom.Source, a *geom.Mesh, a *geom.Voxels, a *geom.Volume,
	// a *geom.Raster, a *geom.Field, a []geom.NamedArray or a record.ArrayStream. A step that Returns may also give
	// an image.Image, a []image.Image or a Kept. It is nil if there is nothing more to write.
	Value any
	// Report is called once the last step has written, since only then are the points of a streamed cloud counted.
	Report func(ctx context.Context) (Report, error)
}

// Report is what an operation says of its work.
type Report struct {
	// Keys marshals to its JSON object, and Words are its summary.
	Keys  any
	Words string
}

// report is how every operation makes one, so that its keys can be checked against api.txt.
func report(keys any, words string) Report { return Report{Keys: keys, Words: words} }

// Prepare fills the Data options, and lets an operation that is a Preparer look at them.
func (j *Job) Prepare(ctx context.Context) error {
	err := j.Load(ctx, j.Reader)
	if preparer, ok := j.Options.(Preparer); ok && err == nil {
		err = preparer.Prepare(j)
	}
	return j.blameLent(err)
}

// Open opens the entries as Input, unless the operation keeps them Separate.
func (j *Job) Open(ctx context.Context) (err error) {
	if j.Reader.Columns = j.BinColumns; j.Inputs != Separate {
		isArray := j.Output == "" || input.HasExtension(j.Output, ".npy") || input.HasExtension(j.Output, ".npz")
		j.Input, err = j.Reader.Join(ctx, j.Entries, input.Want{Kinds: j.Takes, Bare: j.Bare, AnyDims: j.AnyDims && j.IsLast && isArray})
	}
	return j.blameLent(err)
}

// Schema returns the columns of the Input, or nil if there is none.
func (j *Job) Schema() *geom.Cloud {
	if j.Input == nil {
		return nil
	}
	return j.Input.Schema
}

// narrow leaves out what a Narrower has no use for.
func (j *Job) narrow(ctx context.Context) error {
	narrower, ok := j.Options.(Narrower)
	if !ok || j.Input == nil || !j.Input.CanNarrow() {
		return nil
	}
	region, err := narrower.Region(ctx, j)
	if err != nil {
		return err
	}
	return j.Reader.Narrow(ctx, j.Input, region)
}

// Read lets an operation that is a Reader read.
func (j *Job) Read(ctx context.Context) error {
	if err := j.narrow(ctx); err != nil {
		return err
	}
	j.Reader.Unit = crs.Unit{}
	if reader, ok := j.Options.(Reader); ok {
		j.Reader.Columns = j.BinColumns
		if err := reader.Read(ctx, j); err != nil {
			return j.blameLent(err)
		}
	}
	if j.Input != nil && j.Entries[0].Value == nil && j.Reader.CRS != "" {
		j.Reader.NoteGivenDegrees(ctx, j.Input)
	}
	if j.Unit = j.Reader.Unit; j.Unit.Name == "" && j.Input != nil {
		j.Unit = j.Input.Units(ctx).Horizontal
	}
	return nil
}

// Feed is Open and Read for a later step, with the Value of the one before.
func (j *Job) Feed(ctx context.Context, value any) error {
	j.Entries[0].Value = value
	if err := j.Open(ctx); err != nil {
		return err
	}
	return j.Read(ctx)
}

// Warnf adds a warning.
func (j *Job) Warnf(format string, args ...any) { j.Reader.Warnf(format, args...) }

// Own closes a value when the whole chain has ended, since later steps may still use it.
func (j *Job) Own(value io.Closer) { j.owned = append(j.owned, value) }

// inputCloud returns the input's points on the job's device, without reading them. The job closes the cloud.
func (j *Job) inputCloud(ctx context.Context) (*cloud.Cloud, error) {
	points, err := cloud.Stream(ctx, j.Device, j.Input.Points)
	if err != nil {
		return nil, j.Input.Blame(err)
	}
	j.Own(points)
	return points, nil
}

// Close frees what the job owns, last first.
func (j *Job) Close() (err error) {
	for _, value := range slices.Backward(j.owned) {
		err = errors.Join(err, value.Close())
	}
	j.owned = nil
	return err
}

// Computed opens the JSON result of every command that used a device.
type Computed struct {
	Device     string  `json:"device"`
	DeviceName string  `json:"device_name"`
	Seconds    float64 `json:"seconds"`
	// Shares is the fraction of the rays and points that each of several devices answered.
	Shares map[string]float64 `json:"shares,omitempty"`
	// Unit is that of the result's lengths, if the input states one.
	Unit string `json:"unit,omitempty"`
}

// ComputedOn describes work that ends now.
func ComputedOn(dev *engine.Device, started time.Time) Computed {
	shares := map[string]float64{}
	for i, share := range opaque.Unwrap(dev).Shares() {
		shares[dev.Members()[i].Info().ID] = share
	}
	return Computed{Device: dev.Info().ID, DeviceName: dev.Info().Name, Seconds: time.Since(started).Seconds(), Shares: shares}
}

// Computed is for the job's report.
func (j *Job) Computed() Computed {
	computed := ComputedOn(j.Device, j.Started)
	computed.Unit = j.Unit.Name
	return computed
}

// UsageError is a mistake in what was asked for, as against a failure of the work.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }
func (e UsageError) Unwrap() error { return e.Err }

// Usagef returns a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Counted gives "1 point" or "1,200 points".
func Counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(count)) + " " + noun
}

// OneLine keeps joined errors, and names from users or files, from breaking a line or steering the terminal.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '?'
		}
		return r
	}, strings.ReplaceAll(text, "\n", "; "))
}

// vecWords gives a vector as a flag takes it.
func vecWords(v geom.Vec3) string { return fmt.Sprintf("%.10g,%.10g,%.10g", v[0], v[1], v[2]) }
