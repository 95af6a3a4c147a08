package memory

import (
	"errors"
	"runtime"
	"strings"
	"testing"
)

const budget = 128 << 20

func mebibytesOf(count int) Need {
	return Need{Count: count, Each: 1 << 20, What: "blocks", Remedy: AtATime}
}

func TestInAnotherProgramEachNeedHasTheBudget(t *testing.T) {
	held := make([]byte, 100<<20)
	defer runtime.KeepAlive(held)
	if err := mebibytesOf(128).Check(budget); err != nil {
		t.Error(err)
	}
	err := mebibytesOf(140).Check(budget)
	const want = "140 blocks need 140 MiB of the host's memory, and there is room for 128 MiB; take at most 112 at a time, or raise --host-memory to 160MiB"
	if !errors.Is(err, ErrTooLarge) || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v", err)
	}
	if err := (Need{Count: 1 << 40, Each: 1 << 40}).Check(0); !errors.Is(err, ErrTooLarge) || strings.Contains(err.Error(), "raise") {
		t.Errorf("a need past all memory gave %v", err)
	}
}

func TestAConfinedProcessSharesItsBudget(t *testing.T) {
	Confine(budget)
	defer Unconfine()
	const half = 64
	for name, take := range map[string]func() (func(), error){
		"a reservation": func() (func(), error) { return mebibytesOf(half).Reserve(0) },
		"a driver":      func() (func(), error) { return func() { ReturnOutside(half << 20) }, TakeOutside(half << 20) },
		"the heap": func() (func(), error) {
			held := make([]byte, half<<20)
			return func() { held[0], held = 1, nil }, nil
		},
	} {
		giveBack, err := take()
		if err != nil {
			t.Fatal(name, err)
		}
		if _, err := mebibytesOf(half).Reserve(0); !errors.Is(err, ErrTooLarge) {
			t.Errorf("beside %s, got %v", name, err)
		}
		giveBack()
		release, err := mebibytesOf(half).Reserve(0)
		if release(); err != nil {
			t.Errorf("after %s, got %v", name, err)
		}
	}
}
