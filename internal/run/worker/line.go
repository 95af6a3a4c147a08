package worker

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
)

const (
	// pieceSize is what one core copies at a time.
	pieceSize = 64 << 10
	// briskTime is the most for one round of a loop whose next call is worth staying awake for.
	briskTime = 2500 * time.Microsecond
)

// line carries one call at a time: frames through two pipes, and values through two windows of shared memory.
// Arrays that fit their window together are there when their frame arrives. Otherwise the receiver asks for each
// windowful of each array with an empty frame, and the sender answers with another once it has filled the window.
type line struct {
	frames  chan []byte
	replies io.Writer
	in, out []byte
	// lastFrame is when that came. The line is brisk if the one before came under briskTime earlier.
	lastFrame time.Time
	isBrisk   bool
}

// openLine returns a context that ends when the caller hangs up, which is how it cancels a call.
func openLine(ctx context.Context, requests io.Reader, replies io.Writer, shared []byte) (context.Context, *line) {
	half := len(shared) / 2
	l := &line{frames: make(chan []byte, 1), replies: replies, in: shared[:half], out: shared[half:]}
	ctx, hangUp := context.WithCancelCause(ctx)
	go func() {
		for buffered := bufio.NewReader(requests); ctx.Err() == nil; {
			body, err := readFrame(buffered)
			if err != nil {
				hangUp(err)
				return
			}
			select {
			case l.frames <- body:
			case <-ctx.Done():
			}
		}
	}()
	return ctx, l
}

func (l *line) next(ctx context.Context) ([]byte, error) {
	if l.isBrisk {
		parallel.StayAwake(briskTime-time.Since(l.lastFrame), func() bool { return len(l.frames) > 0 })
	}
	select {
	case body := <-l.frames:
		l.lastFrame, l.isBrisk = time.Now(), time.Since(l.lastFrame) < briskTime
		return body, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (l *line) awaitTurn(ctx context.Context) error {
	body, err := l.next(ctx)
	if len(body) > 0 {
		return errors.New("a call came before the last one had ended")
	}
	return err
}

// receive returns the arrays of a request. They may lie in the window, until the next request.
func (l *line) receive(ctx context.Context, layouts []layout) (arrays []geom.NamedArray, err error) {
	sizes, room, err := measure(layouts)
	if err != nil {
		return nil, err
	}
	fits, rest := room <= len(l.in), l.in
	if !fits {
		if err := (memory.Need{Count: room, Each: 1, What: "bytes of arrays", Remedy: memory.Say("give them as a file, or in parts")}).Check(0); err != nil {
			return nil, err
		}
	} else if l.isBrisk {
		parallel.Rouse(room / pieceSize) // The cores wake while the call is checked.
	}
	for i, layout := range layouts {
		element, array := elements[layout.Type], geom.Array{Shape: layout.Shape}
		if fits {
			array.Data, rest = element.view(rest[:sizes[i]]), rest[aligned(sizes[i]):]
		} else {
			array.Data = element.allocate(sizes[i] / element.size)
			if err := l.pull(ctx, element.bytes(array.Data)); err != nil {
				return nil, err
			}
		}
		arrays = append(arrays, geom.NamedArray{Name: layout.Name, Array: array})
	}
	return arrays, nil
}

func (l *line) pull(ctx context.Context, data []byte) error {
	for piece := range slices.Chunk(data, len(l.in)) {
		if err := writeFrame(l.replies, nil); err != nil {
			return err
		}
		if err := l.awaitTurn(ctx); err != nil {
			return err
		}
		parallel.Copy(piece, l.in[:len(piece)])
	}
	return nil
}

// send writes a reply, and the values of the arrays that it describes.
func (l *line) send(ctx context.Context, reply any, values [][]byte) error {
	body, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	room := 0
	for _, data := range values {
		room += aligned(len(data))
	}
	if room <= len(l.out) {
		l.fill(values)
		return writeFrame(l.replies, body)
	}
	err = writeFrame(l.replies, body)
	for i := 0; i < len(values) && err == nil; i++ {
		err = l.push(ctx, values[i])
	}
	return err
}

// fill shares all arrays among the cores at once, since each of a frame's is too small to be shared by itself.
// Only a brisk line keeps them awake: between slower calls, the other workers of a data loader need them.
func (l *line) fill(values [][]byte) {
	var from, to [][]byte
	window := l.out
	for _, data := range values {
		from = slices.AppendSeq(from, slices.Chunk(data, pieceSize))
		to = slices.AppendSeq(to, slices.Chunk(window[:len(data)], pieceSize))
		window = window[aligned(len(data)):]
	}
	if l.isBrisk {
		parallel.Burst(len(from), func(i int) { parallel.Stream(to[i], from[i]) })
		return
	}
	const piecesEach = 4
	parallel.Do(parallel.Blocks(len(from), piecesEach), func(share int) {
		for i := share * piecesEach; i < min(len(from), (share+1)*piecesEach); i++ {
			parallel.Stream(to[i], from[i])
		}
	})
}

func (l *line) push(ctx context.Context, data []byte) error {
	for piece := range slices.Chunk(data, len(l.out)) {
		if err := l.awaitTurn(ctx); err != nil {
			return err
		}
		parallel.Copy(l.out[:len(piece)], piece)
		if err := writeFrame(l.replies, nil); err != nil {
			return err
		}
	}
	return nil
}
