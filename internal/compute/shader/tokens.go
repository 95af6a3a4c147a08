package shader

import (
	"errors"
	"slices"
	"strings"
)

// token is a word, a number or an operator of WGSL.
type token struct {
	text   string
	offset int
	// partner is the index of a bracket's other half, and parent that of the innermost open bracket before the token, or 0.
	partner, parent int
}

// tokens has an empty one at each end, so that every other has neighbours.
type tokens []token

var longOperators = strings.Fields("<<= >>= ++ -- && || == != <= >= += -= *= /= %= &= |= ^=")

func isWordByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= 0x80
}

func tokenLength(text string) int {
	length := 0
	for length < len(text) && isWordByte(text[length]) {
		length++
	}
	if length > 0 {
		return length
	}
	for _, operator := range longOperators {
		if strings.HasPrefix(text, operator) {
			return len(operator)
		}
	}
	return 1
}

// tokenize takes text without comments.
func tokenize(text string) (tokens, error) {
	all, open := make(tokens, 1, len(text)/3+2), 0
	for at := 0; at < len(text); {
		if text[at] <= ' ' {
			at++
			continue
		}
		if strings.HasPrefix(text[at:], "/*") {
			return nil, errors.New("write comments with //")
		}
		next := token{text: text[at : at+tokenLength(text[at:])], offset: at, parent: open}
		switch next.text {
		case "(", "[", "{":
			open = len(all)
		case ")", "]", "}":
			if !slices.Contains([]string{"()", "[]", "{}"}, all[open].text+next.text) {
				return nil, faultAt(text, next, "a bracket has no partner")
			}
			next.partner, all[open].partner, open = open, len(all), all[open].parent
		}
		all, at = append(all, next), at+len(next.text)
	}
	if open != 0 {
		return nil, faultAt(text, all[open], "a bracket has no partner")
	}
	return append(all, token{offset: len(text)}), nil
}

// fault is a complaint about a place in a text.
type fault struct {
	text, complaint string
	offset          int
}

func faultAt(text string, t token, complaint string) error { return &fault{text, complaint, t.offset} }

// Error quotes the line, since includes and #unroll leave no useful line number.
func (f *fault) Error() string {
	line, _, _ := strings.Cut(f.text[strings.LastIndexByte(f.text[:f.offset], '\n')+1:], "\n")
	return f.complaint + ", in `" + strings.TrimSpace(line) + "`"
}

func (t tokens) is(at int, texts ...string) bool {
	return at >= 0 && at < len(t) && slices.Contains(texts, t[at].text)
}

// statementEnd returns the semicolon after a token, or else the bracket that closes around it.
func (t tokens) statementEnd(at int) int {
	for !t.is(at, ";", ")", "]", "}", "") {
		at = max(at, t[at].partner) + 1
	}
	return at
}

// isAddressOf tells the operator that makes a pointer from a bitwise and.
func (t tokens) isAddressOf(at int) bool {
	return t.is(at, "&") && !t.is(at-1, ")", "]") && (t[at-1].text == "" || !isWordByte(t[at-1].text[0]))
}

// globalUses returns where a name stands for the module's variable: not for a member, a parameter or a local.
func (t tokens) globalUses(name string) (uses []int) {
	var hidden [][2]int
	for at := range t {
		switch {
		case t[at].text != name || t.is(at-1, "."):
		case t.is(at-1, "let", "var", "const"): // its own initializer still sees the outer name
			hidden = append(hidden, [2]int{t.statementEnd(at), t.scopeEnd(at)})
		case t.is(at+1, ":"):
			hidden = append(hidden, [2]int{at, t.scopeEnd(at)})
		case !slices.ContainsFunc(hidden, func(scope [2]int) bool { return scope[0] < at && at < scope[1] }):
			uses = append(uses, at)
		}
	}
	return uses
}

// scopeEnd returns where a name that is declared at a token ends. A parameter or a loop's counter lasts through the body.
func (t tokens) scopeEnd(at int) int {
	block := t[at].parent
	for !t.is(block, "{", "") {
		block = max(block+1, t[block].partner)
	}
	return t[block].partner
}
