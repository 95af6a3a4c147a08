package doctor

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
)

// card is a graphics card or accelerator on the PCI bus of a Linux machine.
type card struct{ vendor, id, kernelDriver string }

var vendors = map[string]string{"0x10de": "NVIDIA", "0x1002": "AMD", "0x8086": "Intel"}

// graphicsCards leaves out other vendors', which are mostly the display chips of servers and virtual machines.
func graphicsCards(root fs.FS) (cards []card) {
	const displayClass = "0x03"
	folders, _ := fs.Glob(root, "sys/bus/pci/devices/*") // the pattern is valid
	for _, folder := range folders {
		if vendor := vendors[readText(root, folder+"/vendor")]; vendor != "" && strings.HasPrefix(readText(root, folder+"/class"), displayClass) {
			driver, _ := fs.ReadLink(root, folder+"/driver") // no link, no driver
			cards = append(cards, card{vendor, readText(root, folder+"/device"), path.Base(cmp.Or(driver, "none"))})
		}
	}
	return cards
}

// readText returns nothing for a file that this system lacks.
func readText(root fs.FS, name string) string {
	content, _ := fs.ReadFile(root, name)
	return strings.TrimSpace(string(content))
}

var prettyName = regexp.MustCompile(`(?m)^PRETTY_NAME="?([^"\n]*)`)

func (e *examination) system(cards []card) {
	e.section("System")
	if build, ok := debug.ReadBuildInfo(); ok {
		e.factf("voxcast", "%s, built with %s", build.Main.Version, build.GoVersion)
	}
	e.factf("platform", "%s/%s, %s threads", runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))
	root := os.DirFS("/")
	if name := prettyName.FindStringSubmatch(readText(root, "etc/os-release")); name != nil {
		e.factf("distribution", "%s", name[1])
	}
	if release := readText(root, "proc/sys/kernel/osrelease"); release != "" {
		e.factf("kernel", "%s", release)
	}
	for _, card := range cards {
		e.factf("graphics card", "%s %s, kernel driver %s", card.vendor, card.id, card.kernelDriver)
	}
	if version := readText(root, "sys/module/nvidia/version"); version != "" {
		e.factf("NVIDIA module", "%s", version)
	}
}
