package wgpu

import "unsafe"

func view(s string) stringView { return stringView{unsafe.StringData(s), uintptr(len(s))} }

// libraryText is a stringView that the library made. Rust gives an empty string the address 1, and Go ends the
// process if it finds that in a pointer on a stack, so the address stays a number.
type libraryText struct{ data, length uintptr }

// String copies the text, which the library owns.
func (t libraryText) String() string {
	if t.data == 0 || t.length == 0 {
		return ""
	}
	return string(unsafe.Slice(*(**byte)(unsafe.Pointer(&t.data)), t.length))
}
