package flat

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/voxcast/voxcast/format/internal/table"
)

// maxNameRunes keeps a name within the words and lines that other programs' header parsers allow.
const maxNameRunes = 60

// Names hands out names that differ from each other.
type Names struct {
	// IgnoreCase is for headers whose readers do.
	IgnoreCase bool
	uses       map[string]int
}

// Reserve marks names as in use.
func (n *Names) Reserve(names ...string) {
	for _, name := range names {
		if n.uses[n.key(name)] == 0 {
			n.Claim(name)
		}
	}
}

// Claim returns name, with a number after it if it is in use.
func (n *Names) Claim(name string) string {
	if n.uses == nil {
		n.uses = map[string]int{}
	}
	free := name
	for n.uses[n.key(free)] > 0 {
		n.uses[n.key(name)]++
		free = fmt.Sprint(name, "_", n.uses[n.key(name)])
	}
	n.uses[n.key(free)]++
	return free
}

func (n *Names) key(name string) string {
	if n.IgnoreCase {
		return strings.ToLower(name)
	}
	return name
}

// Word returns name as one word of a header, in which nothing starts a line, a comment or a quotation.
func Word(name string) string {
	return fmt.Sprintf("%.*s", maxNameRunes, Replace(name, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`#"`, r) }))
}

// Replace returns name with an underscore for each character that is unfit or not printable.
func Replace(name string, unfit func(rune) bool) string {
	if strings.TrimSpace(name) == "" {
		return "unnamed"
	}
	return strings.Map(func(r rune) rune {
		if unfit(r) || !unicode.IsPrint(r) {
			return '_'
		}
		return r
	}, name)
}

// Renamed words the loss of a name.
func Renamed(was, now string) string { return fmt.Sprintf("the name %.60q (now %.60q)", was, now) }

// PartName names one number of an attribute that has several. The doubled underscore sets it apart from other
// programs' numbered fields.
func PartName(name string, index int) string { return fmt.Sprint(name, "__", index) }

// Regroup joins the runs of single numbers that a writer made of one attribute.
func Regroup(fields []table.Field) (joined []table.Field) {
	for len(fields) > 0 {
		name, count := strings.TrimSuffix(fields[0].Name, PartName("", 0)), 0
		for count < len(fields) && fields[count].Name == PartName(name, count) && len(fields[count].Columns) == 1 {
			count++
		}
		if count < 2 {
			joined, fields = append(joined, fields[0]), fields[1:]
		} else {
			joined, fields = append(joined, table.Join(name, fields[:count])), fields[count:]
		}
	}
	return joined
}
