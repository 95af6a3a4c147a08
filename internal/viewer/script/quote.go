package script

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

var (
	plainInSh         = regexp.MustCompile(`^[\w+,./:-]+$`)
	plainInPowerShell = regexp.MustCompile(`^(--?[a-z][a-z-]*|\w+)$`)
	// PowerShell ends a string at a curly quote too.
	powerShellQuotes = regexp.MustCompile(`['\x{2018}-\x{201b}]`)
)

// Quote quotes words for PowerShell on Windows, and for a POSIX shell elsewhere.
func Quote(words []string, system string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case system == "windows" && !plainInPowerShell.MatchString(word):
			word = "'" + powerShellQuotes.ReplaceAllString(word, "$0$0") + "'"
		case plainInSh.MatchString(word):
		case !utf8.ValidString(word) || strings.ContainsFunc(word, func(r rune) bool { return !strconv.IsPrint(r) }):
			word = escapeBytes(word)
		default:
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted[i] = word
	}
	return strings.Join(quoted, " ")
}

// escapeBytes spells out what would not survive JSON, a clipboard or a terminal.
func escapeBytes(word string) string {
	text := []byte("$'")
	for _, b := range []byte(word) {
		if plainInSh.Match([]byte{b}) {
			text = append(text, b)
		} else {
			text = fmt.Appendf(text, `\%03o`, b)
		}
	}
	return string(text) + "'"
}
