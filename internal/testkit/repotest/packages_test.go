// Package repotest checks the repository as a whole: what api.txt promises, and the layout of docs/internals/architecture.md.
package repotest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

const (
	module = "github.com/voxcast/voxcast/"
	root   = "../../../"
)

func must[T any](value T, err error) T {
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %s", err, failure.Stderr)
	}
	if err != nil {
		panic(err)
	}
	return value
}

// listed is a package as `go list` describes it. Export is the file with its compiled types.
type listed struct {
	ImportPath, Name, Dir, Export string
	GoFiles, IgnoredGoFiles       []string
}

// packages are ours and all that they import, by import path.
var packages = sync.OnceValue(func() map[string]listed {
	command := exec.Command("go", "list", "-deps", "-export", "-json=ImportPath,Name,Dir,Export,GoFiles,IgnoredGoFiles", "./...")
	command.Dir = root
	all := map[string]listed{}
	for decoder := json.NewDecoder(bytes.NewReader(must(command.Output()))); decoder.More(); {
		var p listed
		must(p, decoder.Decode(&p))
		all[p.ImportPath] = p
	}
	return all
})

// ourPackages gives each with its folder, such as "internal/cli".
func ourPackages(yield func(string, listed) bool) {
	for path, p := range packages() {
		if folder, isOurs := strings.CutPrefix(path, module); isOurs && !yield(folder, p) {
			return
		}
	}
}

func isPublic(folder string, p listed) bool {
	return p.Name != "main" && len(p.GoFiles) > 0 && !strings.Contains("/"+folder+"/", "/internal/")
}

var (
	positions = token.NewFileSet()
	compiled  = importer.ForCompiler(positions, "gc", func(path string) (io.ReadCloser, error) { return os.Open(packages()[path].Export) })
)

func (p listed) parse(name string) *ast.File {
	return must(parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution))
}

func newInfo() *types.Info {
	return &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}}
}

// inspect visits each node of a package's source, with the types of its expressions.
func inspect(folder string, visit func(ast.Node, *types.Info)) {
	p := packages()[module+folder]
	var files []*ast.File
	for _, name := range p.GoFiles {
		files = append(files, p.parse(name))
	}
	info := newInfo()
	must((&types.Config{Importer: compiled}).Check(p.ImportPath, positions, files, info))
	for _, file := range files {
		for node := range ast.Preorder(file) {
			visit(node, info)
		}
	}
}
