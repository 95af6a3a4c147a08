package record_test

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// storedCloud has only records to give.
type storedCloud struct {
	opaque.Handle[record.Reader]
	geom.Source
}

func stored(schema *geom.Cloud, layout *record.Layout, records []byte) *storedCloud {
	rows := len(records) / layout.Stride
	return &storedCloud{Handle: opaque.Wrap(&record.Reader{
		Schema: func(context.Context) (*geom.Cloud, error) { return record.Make(schema, 0), nil },
		Len:    rows,
		Runs: func(context.Context, int) iter.Seq2[record.Run, error] {
			return func(yield func(record.Run, error) bool) {
				for _, run := range [][]byte{records[:rows/3*layout.Stride], records[rows/3*layout.Stride:]} {
					if len(run) > 0 && !yield(record.Run{Rows: len(run) / layout.Stride, Layout: layout, Records: bytes.NewReader(run)}, nil) {
						return
					}
				}
			}
		},
	})}
}

func recordsOf(ctx context.Context, src geom.Source, layout *record.Layout) (records []byte, first *geom.Cloud, err error) {
	err = record.Records(ctx, src, func(shown *geom.Cloud) (*record.Layout, error) {
		if first != nil {
			return nil, errors.New("a second plan was asked for")
		}
		first = shown
		return layout, nil
	}, func(block []byte) error {
		records = append(records, block...)
		return nil
	})
	return records, first, err
}

func TestEverySourceGivesTheSameRecords(t *testing.T) {
	for seed, rows := range []int{0, 1, 2, 5000, 20_000, 400_000} {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		cloud := randomCloud(random, rows)
		other := scattered(random, cloud)
		for _, layout := range []*record.Layout{record.Plain(cloud), scattered(random, cloud)} {
			want := byTheBook(layout, cloud, false)
			for i, src := range []geom.Source{cloud, stored(cloud, layout, want), stored(cloud, other, byTheBook(other, cloud, false))} {
				got, first, err := recordsOf(t.Context(), src, layout)
				if err != nil || !bytes.Equal(got, want) || (first.Len() == 0) != (rows == 0) || !sameBits(first, record.Cut(cloud, 0, first.Len())) {
					t.Errorf("source %d of %d rows gives other records or first points (%v)", i, rows, err)
				}
			}
		}
	}
}

func TestRecordsAreCopiedOnlyIfEveryBitIsAValue(t *testing.T) {
	// Decoding would bring this level down to white, so a copy shows.
	schema, source := &geom.Cloud{Points: geom.NewArray([]float32{}, 0, 1)}, []byte{0, 1, 7, 7}
	layout := &record.Layout{Slots: []record.Slot{{Count: 1, Column: record.Column{Type: record.Uint16}, White: 255}}}
	for stride, want := range map[int][]byte{2: {0, 1, 7, 7}, 4: {255, 0, 0, 0}} {
		layout.Stride = stride
		if got, _, err := recordsOf(t.Context(), stored(schema, layout, source), layout); err != nil || !bytes.Equal(got, want) {
			t.Errorf("records of %d bytes are %v, want %v (%v)", stride, got, want, err)
		}
	}
}

func TestAPassEndsAtItsFirstError(t *testing.T) {
	cloud, failure := geom.NewCloud(make([]float64, 3*800_000)), errors.New("no more")
	uses := 0
	err := record.Records(t.Context(), cloud, func(first *geom.Cloud) (*record.Layout, error) { return record.Plain(first), nil }, func([]byte) error {
		uses++
		return failure
	})
	if !errors.Is(err, failure) || uses != 1 {
		t.Errorf("got %v after %d uses", err, uses)
	}
	cloud.Points.Data.([]float64)[3*cloud.Len()-1] = 0.5
	whole := &record.Layout{Stride: 3, Slots: []record.Slot{{Count: 3, Column: record.Column{Type: record.Int8}}}}
	if _, _, err := recordsOf(t.Context(), cloud, whole); !errors.Is(err, record.ErrMisfit) {
		t.Errorf("a late misfit gives %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := recordsOf(ended, cloud, whole); !errors.Is(err, context.Canceled) {
		t.Errorf("an ended context gives %v", err)
	}
}
