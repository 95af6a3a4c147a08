package e57

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"
)

// node is an element of the XML tree that describes a file. Elements are known by their names without a namespace.
type node struct {
	XMLName     xml.Name
	Type        string `xml:"type,attr"`
	Precision   string `xml:"precision,attr"`
	Minimum     string `xml:"minimum,attr"`
	Maximum     string `xml:"maximum,attr"`
	Scale       string `xml:"scale,attr"`
	Offset      string `xml:"offset,attr"`
	FileOffset  string `xml:"fileOffset,attr"`
	RecordCount string `xml:"recordCount,attr"`
	Text        string `xml:",chardata"`
	Children    []node `xml:",any"`
}

// child returns the element of that name, or an empty one: an absent number is 0, as one without text is.
func (n *node) child(name string) *node {
	for i := range n.Children {
		if n.Children[i].XMLName.Local == name {
			return &n.Children[i]
		}
	}
	return &node{}
}

// numbers parses the tree's numbers, and keeps the first fault.
type numbers struct{ err error }

func (p *numbers) note(text string, err error) {
	if err != nil {
		p.err = cmp.Or(p.err, fmt.Errorf("its description has %.40q where a number belongs; export it again", text))
	}
}

func (p *numbers) integer(text string, absent int64) int64 {
	if text = strings.TrimSpace(text); text == "" {
		return absent
	}
	value, err := strconv.ParseInt(text, 10, 64)
	p.note(text, err)
	return value
}

func (p *numbers) real(text string, absent float64) float64 {
	if text = strings.TrimSpace(text); text == "" {
		return absent
	}
	value, err := strconv.ParseFloat(text, 64)
	p.note(text, err)
	return value
}

// value returns what an Integer, ScaledInteger or Float element stands for.
func (p *numbers) value(n *node) float64 {
	return float64(p.real(n.Text, 0)*p.real(n.Scale, 1)) + p.real(n.Offset, 0)
}
