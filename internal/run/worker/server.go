package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run/calls"
)

// request is a calls.Call as JSON. What may be a path is bytes, since it need not be UTF-8.
type request struct {
	Steps []struct {
		Name    string  `json:"name"`
		Inputs  []value `json:"inputs"`
		Options []value `json:"options"`
	} `json:"steps"`
	Device     string `json:"device"`
	CRS        string `json:"crs"`
	Memory     string `json:"memory"`
	HostMemory string `json:"host_memory"`
	// Folder is the caller's, if a relative path may depend on it.
	Folder []byte   `json:"folder"`
	Arrays []layout `json:"arrays"`
}

type value struct {
	Name string `json:"name"`
	Text []byte `json:"text"`
	// Arrays are places among those of the request.
	Arrays []int        `json:"arrays"`
	Handle calls.Handle `json:"handle"`
}

// reply is a calls.Answer as JSON, or else an error.
type reply struct {
	Arrays   []layout        `json:"arrays,omitempty"`
	Report   json.RawMessage `json:"report,omitempty"`
	Files    [][]byte        `json:"files,omitempty"`
	Warnings []string        `json:"warnings,omitempty"`
	Handle   calls.Handle    `json:"handle,omitempty"`
	Error    string          `json:"error,omitempty"`
	IsUsage  bool            `json:"usage,omitempty"`
}

func failure(err error) reply {
	return reply{Error: op.OneLine(err.Error()), IsUsage: errors.As(err, new(op.UsageError))}
}

func (v value) with(arrays []geom.NamedArray) (calls.Value, error) {
	whole := calls.Value{Text: string(v.Text), Handle: v.Handle}
	for _, at := range v.Arrays {
		if at < 0 || at >= len(arrays) {
			return whole, fmt.Errorf("the call has no array %d", at)
		}
		whole.Arrays = append(whole.Arrays, arrays[at])
	}
	return whole, nil
}

func (r request) with(arrays []geom.NamedArray) (calls.Call, error) {
	call := calls.Call{Device: r.Device, CRS: r.CRS, Memory: r.Memory, HostMemory: r.HostMemory}
	for _, sent := range r.Steps {
		step := calls.Step{Name: sent.Name}
		for _, input := range sent.Inputs {
			whole, err := input.with(arrays)
			if err != nil {
				return call, err
			}
			step.Inputs = append(step.Inputs, whole)
		}
		for _, option := range sent.Options {
			whole, err := option.with(arrays)
			if err != nil {
				return call, err
			}
			step.Options = append(step.Options, calls.Option{Name: option.Name, Value: whole})
		}
		call.Steps = append(call.Steps, step)
	}
	return call, nil
}

// server answers the calls of all lines.
type server struct {
	do func(context.Context, calls.Call) (calls.Answer, error)
	// stuck is called if a call goes on long after it was cancelled.
	stuck  func()
	folder workingFolder
	// busy is held for reading by each call.
	busy sync.RWMutex
}

// serve returns when the line is closed or broken.
func (s *server) serve(ctx context.Context, l *line) {
	ctx = op.WithSpareResults(ctx) // each is copied out before the next call
	returned := make(chan struct{})
	defer close(returned)
	defer context.AfterFunc(ctx, func() {
		select {
		case <-returned:
		case <-time.After(patience):
			s.stuck()
		}
	})()
	for {
		body, err := l.next(ctx)
		if errors.Is(err, errOtherVersion) {
			_ = l.send(ctx, failure(err), nil) // The line ends either way.
		}
		if err != nil {
			return
		}
		answer, values, err := s.answer(ctx, l, body)
		if err != nil {
			answer, values = failure(err), nil
		}
		if ctx.Err() != nil || l.send(ctx, answer, values) != nil {
			// Nobody will ever release what the caller has not been told of.
			s.release(ctx, answer.Handle)
			return
		}
	}
}

func (s *server) answer(ctx context.Context, l *line, body []byte) (r reply, values [][]byte, err error) {
	var asked request
	if err := json.Unmarshal(body, &asked); err != nil {
		return r, nil, err
	}
	arrays, err := l.receive(ctx, asked.Arrays)
	if err != nil {
		return r, nil, err
	}
	call, err := asked.with(arrays)
	if err != nil {
		return r, nil, err
	}
	answer, err := s.run(ctx, call, string(asked.Folder))
	if err != nil {
		return r, nil, err
	}
	r = reply{Report: answer.Report, Warnings: answer.Warnings, Handle: answer.Handle}
	for _, file := range answer.Files {
		r.Files = append(r.Files, []byte(file))
	}
	for _, array := range answer.Arrays {
		layout, data, err := describe(array)
		if err != nil {
			return r, nil, err
		}
		r.Arrays, values = append(r.Arrays, layout), append(values, data)
	}
	return r, values, nil
}

func (s *server) run(ctx context.Context, call calls.Call, folder string) (calls.Answer, error) {
	s.busy.RLock()
	defer s.busy.RUnlock()
	if folder != "" {
		leave, err := s.folder.enter(ctx, folder)
		if err != nil {
			return calls.Answer{}, err
		}
		defer leave()
	}
	return s.do(ctx, call)
}

func (s *server) release(ctx context.Context, handle calls.Handle) {
	if handle != 0 {
		step := calls.Step{Name: calls.Release, Inputs: []calls.Value{{Handle: handle}}}
		_, _ = s.run(context.WithoutCancel(ctx), calls.Call{Steps: []calls.Step{step}}, "") // There is nobody to tell.
	}
}
