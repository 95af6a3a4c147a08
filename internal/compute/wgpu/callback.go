package wgpu

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/ebitengine/purego"
)

// A process can make only about 2,000 C callbacks and never frees them, so there is one of each kind, and
// userdata carries the id of the receiver.
var (
	receivers    sync.Map // uintptr → receiver
	lastReceiver atomic.Uintptr

	// twoWordCallback serves the request-device, device-lost and error callbacks, which have two arguments before
	// their message. oneWordCallback serves the map callback.
	oneWordCallback, twoWordCallback uintptr
)

// A receiver runs inside a call of the library, and must not call it again.
type receiver func(first, second uintptr, message string)

func register(r receiver) uintptr {
	id := lastReceiver.Add(1)
	receivers.Store(id, r)
	return id
}

func deliver(first, second uintptr, message libraryText, id uintptr) uintptr {
	if r, ok := receivers.Load(id); ok {
		r.(receiver)(first, second, message.String())
	}
	return 0
}

func makeCallbacks() {
	if runtime.GOOS == "windows" && runtime.GOARCH == "amd64" { // this ABI passes a 16-byte struct by address
		oneWordCallback = purego.NewCallback(func(first uintptr, message *libraryText, id, _ uintptr) uintptr {
			return deliver(first, 0, *message, id)
		})
		twoWordCallback = purego.NewCallback(func(first, second uintptr, message *libraryText, id, _ uintptr) uintptr {
			return deliver(first, second, *message, id)
		})
		return
	}
	oneWordCallback = purego.NewCallback(func(first, text, length, id, _ uintptr) uintptr {
		return deliver(first, 0, libraryText{text, length}, id)
	})
	twoWordCallback = purego.NewCallback(func(first, second, text, length, id, _ uintptr) uintptr {
		return deliver(first, second, libraryText{text, length}, id)
	})
}

func callbackInfo(callback, id uintptr) bufferMapCallbackInfo {
	return bufferMapCallbackInfo{mode: callbackProcessEvents, callback: callback, userdata1: id}
}
