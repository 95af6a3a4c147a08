package gpu

import "syscall"

// systemBuild stands for the version of Metal's driver, which comes with the system and reports none.
func systemBuild() string {
	build, _ := syscall.Sysctl("kern.osversion") // every macOS has it
	return build
}
