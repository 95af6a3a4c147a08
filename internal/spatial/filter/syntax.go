package filter

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strings"
	"unicode/utf8"
)

const (
	maxLength, maxDepth = 4096, 32
	// wordWidth is the room that each word has in the text that the parser gets.
	wordWidth = 3
)

// word is a name, a number or a sign in an expression.
type word struct {
	kind   token.Token
	text   string
	offset int
}

// source is an expression in words.
type source struct {
	text  string
	words []word
}

// slips has the remedy for what other languages allow.
var slips = map[string]string{
	"=": "write == to compare", "=>": "write >=", "=<": "write <=", "<>": "write !=", "===": "write ==", "!==": "write !=",
	"and": "write &&", "&": "write &&", "or": "write ||", "|": "write ||", "not": "write !, as in !(z > 2)", "~": "write ! or !=",
	"in": "compare with each value, as in class == 2 || class == 6",
	",":  "write decimals with a point, and join conditions with && or ||",
	"**": "there are no powers; write x * x", "^": "there are no powers; write x * x",
}

// mistake words an error about the words from first to last.
func (s *source) mistake(first, last int, format string, args ...any) error {
	remedy := fmt.Sprintf(format, args...)
	if first >= len(s.words) {
		return errors.New("the expression has a mistake at its end: " + remedy)
	}
	start, end := s.words[first].offset, min(len(s.text), s.words[last].offset+len(s.words[last].text))
	return fmt.Errorf("the expression has a mistake at character %d, %.40q: %s", 1+utf8.RuneCountInString(s.text[:start]), s.text[start:end], remedy)
}

func wordAt(position token.Pos) int { return int(position-1) / wordWidth }

func (s *source) mistakeIn(node ast.Node, format string, args ...any) error {
	return s.mistake(wordAt(node.Pos()), wordAt(node.End()-1), format, args...)
}

// parse hands Go's parser a stand-in for each word. It would not take the name range, or the number 08, as they are.
func parse(text string) (*source, ast.Expr, error) {
	if len(text) > maxLength {
		return nil, nil, fmt.Errorf("the expression has %d bytes, and the limit is %d; give each part to a filter of its own", len(text), maxLength)
	}
	s := &source{text: text, words: scan(text)}
	if err := s.checkWords(); err != nil {
		return nil, nil, err
	}
	var plain strings.Builder
	for _, w := range s.words {
		fmt.Fprintf(&plain, "%-*s", wordWidth, cmp.Or(map[token.Token]string{token.IDENT: "v", token.FLOAT: "0"}[w.kind], w.text))
	}
	tree, err := parser.ParseExpr(plain.String())
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		at := list[0].Pos.Offset / wordWidth
		return nil, nil, s.mistake(at, at, "this cannot stand here")
	}
	return s, tree, err
}

// scan gives every name the kind IDENT, and every number FLOAT. It leaves faults to checkWords.
func scan(text string) (words []word) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	s.Init(file, []byte(text), nil, scanner.ScanComments)
	for {
		position, kind, literal := s.Scan()
		w := word{kind, cmp.Or(literal, kind.String()), file.Offset(position)}
		switch {
		case kind == token.EOF:
			return words
		case literal == "\n": // Go would end a statement here.
			continue
		case kind.IsKeyword(), kind == token.STRING, kind == token.CHAR:
			w.kind = token.IDENT
		case kind == token.INT:
			w.kind = token.FLOAT
		case kind == token.ARROW: // as in z<-1
			words, w = append(words, word{token.LSS, "<", w.offset}), word{token.SUB, "-", w.offset + 1}
		case kind == token.DEC:
			words, w = append(words, word{token.SUB, "-", w.offset}), word{token.SUB, "-", w.offset + 1}
		}
		words = append(words, w)
	}
}

// checkWords reports the first word that cannot follow those before it.
func (s *source) checkWords() error {
	var open []int
	wantsValue := true
	for i, w := range s.words {
		if i+1 < len(s.words) && s.words[i+1].offset == w.offset+len(w.text) {
			if remedy := slips[w.text+s.words[i+1].text]; remedy != "" && w.kind != token.IDENT {
				return s.mistake(i, i+1, "%s", remedy)
			}
		}
		if remedy := slips[strings.ToLower(w.text)]; remedy != "" {
			return s.mistake(i, i, "%s", remedy)
		}
		if remedy := misplaced(w.kind, wantsValue); remedy != "" {
			return s.mistake(i, i, "%s", remedy)
		}
		switch wantsValue = true; w.kind {
		case token.IDENT, token.FLOAT:
			wantsValue = false
		case token.LPAREN, token.LBRACK:
			if open = append(open, i); len(open) > maxDepth {
				return s.mistake(i, i, "brackets may be nested %d deep at most", maxDepth)
			}
		case token.RPAREN, token.RBRACK:
			if len(open) == 0 || (s.words[open[len(open)-1]].kind == token.LPAREN) != (w.kind == token.RPAREN) {
				return s.mistake(i, i, "this closes no bracket of its kind")
			}
			open, wantsValue = open[:len(open)-1], false
		}
	}
	switch {
	case wantsValue:
		return s.mistake(len(s.words), 0, "a name or a number is missing")
	case len(open) > 0:
		return s.mistake(open[len(open)-1], open[len(open)-1], "this bracket is never closed")
	}
	return nil
}

// misplaced says why a word cannot stand where a value, or else an operator, is due.
func misplaced(kind token.Token, wantsValue bool) (remedy string) {
	switch kind {
	case token.ADD, token.SUB:
	case token.IDENT, token.FLOAT, token.NOT:
		if !wantsValue {
			return "an operator is missing before this"
		}
	case token.LPAREN:
		if !wantsValue {
			return "there are no functions; put an operator before the bracket"
		}
	case token.MUL, token.QUO, token.LAND, token.LOR, token.LSS, token.LEQ, token.GTR, token.GEQ, token.EQL, token.NEQ,
		token.RPAREN, token.LBRACK, token.RBRACK:
		if wantsValue {
			return "a name or a number is missing before this"
		}
	default:
		return "use only names, numbers, brackets and + - * / < <= > >= == != && || !"
	}
	return ""
}
