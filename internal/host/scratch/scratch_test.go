package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestSweepRemovesOnlyWhatAnEndedProcessOfThisUserLeft(t *testing.T) {
	kill := func(f *Folder) error { return f.lock.Close() }
	age := func(f *Folder) error { return os.Chtimes(f.Path, time.Time{}, time.Now().Add(-2*patience)) }
	rename := func(from, to string) func(*Folder) error {
		return func(f *Folder) error {
			old := f.Path
			f.Path = filepath.Join(filepath.Dir(old), strings.Replace(filepath.Base(old), from, to, 1))
			return os.Rename(old, f.Path)
		}
	}
	empty := func(f *Folder) error { return os.Remove(filepath.Join(f.Path, "data")) }
	type steps = []func(*Folder) error
	type fate struct {
		steps steps
		stays bool
	}
	cases := map[string]fate{
		"live":                  {nil, true},
		"live and old":          {steps{age}, true},
		"killed":                {steps{kill}, false},
		"not yet locked":        {steps{kill, empty}, true},
		"another machine's":     {steps{kill, rename(host(), "00000000")}, true},
		"another machine's old": {steps{kill, rename(host(), "00000000"), age}, false},
		"named by a user":       {steps{kill, rename(host(), "notes"), age}, true},
	}
	if os.Geteuid() == 0 {
		cases["another user's"] = fate{steps{kill, age, func(f *Folder) error { return os.Chown(f.Path, 1, 1) }}, true}
	}
	for name, c := range cases {
		parent := t.TempDir()
		folder, err := New(parent, "test")
		if err != nil {
			t.Fatal(err)
		}
		err = os.WriteFile(filepath.Join(folder.Path, "data"), nil, 0o600)
		for _, step := range c.steps {
			err = errors.Join(err, step(folder))
		}
		Sweep(parent)
		_, gone := os.Stat(folder.Path)
		if err = errors.Join(err, folder.Remove()); err != nil || (gone == nil) != c.stays {
			t.Errorf("%s: got %v and %v; want it to stay, %t", name, gone, err, c.stays)
		}
	}
}
