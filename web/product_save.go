package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// serveResult gives an operation's result as the operation would have written it.
func (h *Handler) serveResult(w http.ResponseWriter, r *http.Request) {
	release := func() {}
	defer func() { release() }()
	h.download(w, r, func(_ context.Context, m *model) (string, any, error) {
		id, _ := strconv.Atoi(r.FormValue("layer")) // No layer has 0.
		p, err := m.product(id)
		if err != nil {
			return "", nil, err
		}
		made, extension := p.source.value.product, r.FormValue("format")
		if !slices.Contains(made.Formats, extension) {
			return "", nil, fmt.Errorf("give one of the formats %s", strings.Join(made.Formats, ", "))
		}
		name := made.File + "." + extension
		if made.value != nil {
			return name, made.value, nil
		}
		release = p.source.hold().release
		return name, p.points(nil), nil
	})
}
