package worker

import (
	"encoding/binary"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// acceptEnds waits for the numbers of the handles that the parent has duplicated into this process for a new line.
func acceptEnds(control *os.File) (ends, error) {
	var handles [3]uint64
	if err := binary.Read(control, binary.LittleEndian, &handles); err != nil {
		return ends{}, err
	}
	for _, handle := range handles {
		if _, err := windows.GetFileType(windows.Handle(handle)); err != nil {
			return ends{}, errNoParent
		}
	}
	return ends{os.NewFile(uintptr(handles[0]), "requests"), os.NewFile(uintptr(handles[1]), "replies"), os.NewFile(uintptr(handles[2]), "windows")}, nil
}

func mapShared(file *os.File, size int) (shared []byte, unmap func() error, err error) {
	mapping, err := windows.CreateFileMapping(windows.Handle(file.Fd()), nil, windows.PAGE_READWRITE, 0, 0, nil)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = windows.CloseHandle(mapping) }() // The view keeps the memory.
	address, err := windows.MapViewOfFile(mapping, windows.FILE_MAP_WRITE, 0, 0, uintptr(size))
	if err != nil {
		return nil, nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), size), func() error { return windows.UnmapViewOfFile(address) }, nil
}
