package off

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

	"github.com/voxcast/voxcast/format/internal/polygon"
	"github.com/voxcast/voxcast/format/internal/text"
)

// The letters before OFF announce texture coordinates, colours, normals, a fourth coordinate or another dimension.
const keywordPattern = `((?:ST)?[CN]{0,2})(4?n?)OFF`

var (
	keyword   = regexp.MustCompile(`(?i)^` + keywordPattern)
	signature = regexp.MustCompile(`(?i)^(\s|#[^\r\n]*[\r\n])*` + keywordPattern + `(\s|#[^\r\n]*[\r\n])*(\d+\s|BINARY)`)
)

// Matches reports whether a file starts with the keyword, which is optional, and a count.
func Matches(start []byte) bool { return signature.Match(start) }

type header struct {
	vertices, faces                  int
	hasColor, hasNormals, hasTexture bool
}

func readHeader(lines *text.Lines) (h header, err error) {
	line, err := lines.NextData()
	if err != nil {
		return h, err
	}
	if found := keyword.FindSubmatch(line); found != nil {
		if len(found[2]) > 0 {
			return h, fmt.Errorf("%s, which is not three-dimensional, is not read; export plain OFF", found[0])
		}
		letters := bytes.ToUpper(found[1])
		h.hasColor, h.hasNormals, h.hasTexture = bytes.ContainsRune(letters, 'C'), bytes.ContainsRune(letters, 'N'), bytes.ContainsRune(letters, 'S')
		line = line[len(found[0]):]
	}
	if polygon.CountWords(line) == 0 {
		if line, err = lines.NextData(); err != nil {
			return h, err
		}
	}
	for _, count := range []*int{&h.vertices, &h.faces} {
		var word []byte
		if word, line = polygon.CutWord(line); bytes.EqualFold(word, []byte("BINARY")) {
			return h, errors.New("binary OFF is not read; export it as text")
		}
		value, err := polygon.ParseWhole(word)
		if err != nil || value < 0 {
			return h, lines.Locate(fmt.Errorf("OFF and the counts of vertices and faces should be here, with spaces between, not %.40q", word))
		}
		*count = int(value)
	}
	return h, nil
}
