package wgpu

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// NeedError says that a library is there, but something that it needs is not. Installing it again would not help.
type NeedError struct {
	Path string
	// Need is another library, or a version of one, such as GLIBC_2.34.
	Need string
}

func (e *NeedError) Error() string {
	return fmt.Sprintf("%s needs %s, which this system lacks", e.Path, e.Need)
}

var (
	visualCLibrary = regexp.MustCompile(`(?i)^(vcruntime|msvcp|api-ms-win-crt-)`)
	symbolVersion  = regexp.MustCompile(`^[A-Z]+_[\d.]+$`)
)

// Remedy returns a clause that says what to do.
func (e *NeedError) Remedy() string {
	switch {
	case visualCLibrary.MatchString(e.Need):
		return "install Microsoft's Visual C++ Redistributable (vc_redist.x64.exe)"
	case symbolVersion.MatchString(e.Need):
		return "update the system, or give `voxcast setup --from` a wgpu-native that was built for it"
	}
	return "install the package that has " + e.Need
}

// WithRemedy ends an error with the remedy of the NeedError in it, or else with the usual one.
func WithRemedy(err error, usual string) error {
	if need, ok := errors.AsType[*NeedError](err); ok {
		usual = need.Remedy()
	}
	return fmt.Errorf("%w; %s", err, usual)
}

// What the loaders of glibc and macOS say of a library or version that they do not find.
var lacking = regexp.MustCompile("^(.+): cannot open shared object file: No such|version `(\\S+)' not found|Library not loaded: '?([^\\s']+)")

// explainLoader turns what a Unix loader said of path into one line.
func explainLoader(path, said string) error {
	if match := lacking.FindStringSubmatch(said); match != nil && match[1] != path {
		return &NeedError{path, strings.Join(match[1:], "")}
	}
	return errors.New(strings.Join(strings.Fields(said), " "))
}
