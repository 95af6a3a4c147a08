package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/run/calls"
)

const testWindow = 256

func echo(_ context.Context, call calls.Call) (answer calls.Answer, _ error) {
	for _, step := range call.Steps {
		for _, input := range step.Inputs {
			answer.Arrays = append(answer.Arrays, input.Arrays...)
		}
	}
	return answer, nil
}

func framed(bodies ...string) []byte {
	var frames bytes.Buffer
	for _, body := range bodies {
		_ = writeFrame(&frames, []byte(body))
	}
	return frames.Bytes()
}

// caller is the parent's end of a line.
type caller struct {
	*testing.T
	requests io.WriteCloser
	replies  io.Reader
	in, out  []byte
}

func dial(t *testing.T, s *server) caller {
	theirRequests, requests := io.Pipe()
	replies, theirReplies := io.Pipe()
	shared := make([]byte, 2*testWindow)
	go func() { s.serve(openLine(t.Context(), theirRequests, theirReplies, shared)) }()
	t.Cleanup(func() { _ = errors.Join(requests.Close(), replies.Close()) })
	return caller{t, requests, replies, shared[:testWindow], shared[testWindow:]}
}

func (c caller) exchange(frame []byte) (r reply) {
	c.Helper()
	if _, err := c.requests.Write(frame); err != nil {
		c.Fatal(err)
	}
	body, err := readFrame(c.replies)
	if err == nil && len(body) > 0 {
		err = json.Unmarshal(body, &r)
	}
	if err != nil {
		c.Fatal(err)
	}
	return r
}

func TestAnArrayLargerThanTheWindowsGoesThroughInPieces(t *testing.T) {
	c, sent := dial(t, &server{do: echo}), make([]byte, 600)
	for i := range sent {
		sent[i] = byte(i % 251)
	}
	r := c.exchange(framed(`{"steps":[{"inputs":[{"arrays":[0]}]}],"arrays":[{"name":"a","type":"i2","shape":[100,3]}]}`))
	for piece := range slices.Chunk(sent, testWindow) {
		copy(c.in, piece)
		r = c.exchange(framed(""))
	}
	if len(r.Arrays) != 1 || r.Arrays[0].Type != "i2" || !slices.Equal(r.Arrays[0].Shape, []int{100, 3}) {
		t.Fatalf("the reply is %+v", r)
	}
	for piece := range slices.Chunk(sent, testWindow) {
		if c.exchange(framed("")); !bytes.Equal(c.out[:len(piece)], piece) {
			t.Fatal("other values came back")
		}
	}
}

var badRequests = map[string]string{
	`{"arrays":[{"type":"c8","shape":[1]}]}`:                     "cannot hold the type",
	`{"arrays":[{"type":"f4","shape":[-1]}]}`:                    "negative",
	`{"arrays":[{"type":"f8","shape":[4294967296,4294967296]}]}`: "overflowing",
	`{"arrays":[{"type":"f8","shape":[1000000000000000]}]}`:      "give them as a file",
	`{"steps":[{"options":[{"arrays":[0]}]}]}`:                   "no array 0",
	`{"steps":`: "JSON",
}

func TestABadRequestGetsAnErrorAndTheLineGoesOn(t *testing.T) {
	c := dial(t, &server{do: echo})
	for request, want := range badRequests {
		if r := c.exchange(framed(request)); !strings.Contains(r.Error, want) {
			t.Errorf("%s: got the error %q, want one with %q", request, r.Error, want)
		}
	}
}

func TestAFrameOfAnotherVersionIsRefused(t *testing.T) {
	frame := framed("{}")
	frame[len(magic)]++
	if r := dial(t, &server{do: echo}).exchange(frame); r.Error != errOtherVersion.Error() {
		t.Errorf("the reply is %+v", r)
	}
}

func TestHangingUpCancelsACallAndGivesUpOnOneThatGoesOn(t *testing.T) {
	for _, lasts := range []time.Duration{patience / 2, 2 * patience} {
		synctest.Test(t, func(t *testing.T) {
			var isCancelled, isStuck bool
			c := dial(t, &server{stuck: func() { isStuck = true }, do: func(ctx context.Context, _ calls.Call) (calls.Answer, error) {
				<-ctx.Done()
				isCancelled = true
				time.Sleep(lasts)
				return calls.Answer{}, ctx.Err()
			}})
			_, _ = c.requests.Write(framed("{}"))
			synctest.Wait()
			_ = c.requests.Close()
			time.Sleep(3 * patience)
			if synctest.Wait(); !isCancelled || isStuck != (lasts > patience) {
				t.Errorf("a call that lasts %v: cancelled %v, stuck %v", lasts, isCancelled, isStuck)
			}
		})
	}
}

func TestACallWaitsForThoseFromAnotherFolder(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	t.Chdir(first)
	synctest.Test(t, func(t *testing.T) {
		var folder workingFolder
		write := func(path, name string) func() {
			leave, err := folder.enter(t.Context(), path)
			if err := errors.Join(err, os.WriteFile(name, nil, 0o600)); err != nil {
				t.Error(err)
			}
			return leave
		}
		leave := write(first, "a")
		go func() { write(second, "b")() }()
		synctest.Wait()
		write(first, "c")()
		leave()
		synctest.Wait()
	})
	for _, path := range []string{filepath.Join(first, "a"), filepath.Join(second, "b"), filepath.Join(first, "c")} {
		if _, err := os.Stat(path); err != nil {
			t.Error(err)
		}
	}
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(data []byte) (int, error) { return w(data) }

func FuzzFrames(f *testing.F) {
	for request := range badRequests {
		f.Add(framed(request))
	}
	f.Add(framed(`{"steps":[{"inputs":[{"arrays":[0,1]}]}],"arrays":[{"type":"b1","shape":[]},{"type":"f4","shape":[0,3]}]}`))
	f.Add(framed(`{"steps":[{"inputs":[{"arrays":[0]}]}],"arrays":[{"type":"u8","shape":[40]}]}`, "", "", "", ""))
	memory.Confine(128 << 20)
	defer memory.Unconfine()
	f.Fuzz(func(t *testing.T, stream []byte) {
		l := &line{frames: make(chan []byte, len(stream)), in: make([]byte, testWindow), out: make([]byte, testWindow)}
		for rest := bytes.NewReader(stream); ; {
			body, err := readFrame(rest)
			if err != nil {
				break
			}
			var asked request
			if json.Unmarshal(body, &asked); len(asked.Folder) == 0 { //nolint:errcheck // The test stays in its folder.
				l.frames <- body
			}
		}
		close(l.frames)
		// Past the last frame come empty ones, which are turns, so the line is cut after some more replies.
		left := len(l.frames) + 8
		l.replies = writerFunc(func(frame []byte) (int, error) {
			if body, err := readFrame(bytes.NewReader(frame)); err != nil || len(body) > 0 && !json.Valid(body) {
				t.Errorf("the worker wrote %q", frame)
			}
			if left--; left < 0 {
				return 0, io.ErrClosedPipe
			}
			return len(frame), nil
		})
		(&server{do: echo}).serve(t.Context(), l)
	})
}
