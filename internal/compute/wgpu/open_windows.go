package wgpu

import (
	"debug/pe"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

func openLibrary(path string) (uintptr, error) {
	// The default search would include the working directory, where a downloaded data set may lie.
	flags := uintptr(windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	if filepath.IsAbs(path) {
		flags |= windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
	}
	handle, err := windows.LoadLibraryEx(path, 0, flags)
	if err == nil {
		return uintptr(handle), nil
	}
	// Windows gives this one error for the file and for what it imports, and names neither.
	if errors.Is(err, windows.ERROR_MOD_NOT_FOUND) && filepath.IsAbs(path) {
		if need := missingImport(path); need != "" {
			return 0, &NeedError{path, need}
		}
	}
	if errors.Is(err, windows.ERROR_BAD_EXE_FORMAT) { // whose own text has a blank for the name
		return 0, fmt.Errorf("%s is truncated, or not a library for this processor", path)
	}
	return 0, fmt.Errorf("%s: %w", path, err)
}

// missingImport returns a library that the one at path imports, and that is neither beside it nor in the system.
func missingImport(path string) string {
	file, err := pe.Open(path)
	if err != nil {
		return ""
	}
	imports, _ := file.ImportedSymbols() // with no list, no library is named
	_ = file.Close()                     // it was only read
	for _, symbol := range imports {
		_, name, _ := strings.Cut(symbol, ":")
		if _, err := os.Stat(filepath.Join(filepath.Dir(path), name)); err == nil {
			continue
		}
		handle, err := openLibrary(name)
		if err != nil {
			return name
		}
		_ = closeLibrary(handle) // it would only stay loaded
	}
	return ""
}

func findSymbol(handle uintptr, name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(handle), name)
}

func closeLibrary(handle uintptr) error { return windows.FreeLibrary(windows.Handle(handle)) }
