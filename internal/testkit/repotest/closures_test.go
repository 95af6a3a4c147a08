package repotest

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"
)

// Go 1.26 compiles a generic function in each package that calls it, and links any one's copy of the function to any
// one's copies of its closures. A closure takes a variable by value unless that is assigned after its first capture.
// But the first closure may be inlined in only some packages, whose later closures then have another layout.
func TestNoGenericClosureDependsOnInlining(t *testing.T) {
	for folder, p := range ourPackages {
		if !slices.ContainsFunc(p.GoFiles, func(name string) bool { return slices.ContainsFunc(p.parse(name).Decls, isGeneric) }) {
			continue
		}
		inspect(folder, func(node ast.Node, info *types.Info) {
			if f, ok := node.(*ast.FuncDecl); ok && isGeneric(f) {
				for _, v := range unstableCaptures(f, info) {
					t.Errorf("%s: %s is assigned between two closures that capture it; use a new variable", positions.Position(v.Pos()), v.Name())
				}
			}
		})
	}
}

func TestUnstableCapturesAreFound(t *testing.T) {
	for body, want := range map[string]int{
		"v = use(func() T { return v }); use(func() T { return v })":            1,
		"use(func() T { v = v; return v }); use(func() T { return v })":         1,
		"for range all { v = v }; use(func() T { return v })":                   1,
		"v = v; for { use(func() T { return v }) }; use(func() T { return v })": 1,
		"v = v; use(func() T { return v }); use(func() T { return v })":         0,
		"use(func() T { return v }); use(func() T { return v }); v = v":         0,
	} {
		source := fmt.Sprintf("package p; func f[T any](v T, use func(func() T) T, all func(func() bool)) { %s }", body)
		file, info := must(parser.ParseFile(positions, "", source, 0)), newInfo()
		must(new(types.Config).Check("p", positions, []*ast.File{file}, info))
		if got := unstableCaptures(file.Decls[0].(*ast.FuncDecl), info); len(got) != want {
			t.Errorf("%s: found %v", body, got)
		}
	}
}

func isGeneric(declaration ast.Decl) bool {
	f, ok := declaration.(*ast.FuncDecl)
	return ok && (f.Type.TypeParams != nil || f.Recv != nil && strings.Contains(types.ExprString(f.Recv.List[0].Type), "["))
}

// history is what a function does with a variable.
type history struct {
	// assigned is where the last assignment ends. First and last are where the closures that capture it start.
	assigned, first, last token.Pos
	// looped says that one of those is in a loop. It then counts even earlier assignments.
	looped bool
}

func unstableCaptures(f *ast.FuncDecl, info *types.Info) (unstable []*types.Var) {
	histories := map[*types.Var]history{}
	ast.PreorderStack(f, nil, func(node ast.Node, around []ast.Node) bool {
		name, _ := node.(*ast.Ident)
		v, _ := info.Uses[name].(*types.Var)
		if v == nil || v.IsField() || v.Pos() < f.Pos() || v.Pos() > f.End() {
			return true
		}
		h, inLoop := histories[v], false
		h.assigned = max(h.assigned, endOfAssignment(name, around, info))
		for _, outer := range around {
			start, isLoop := closureOrLoop(outer, info)
			if v.Pos() < start && start < name.Pos() {
				h.first, h.last, h.looped = cmp.Or(h.first, start), max(h.last, start), h.looped || inLoop
			}
			inLoop = inLoop || isLoop && v.Pos() < outer.Pos()
		}
		histories[v] = h
		return true
	})
	for v, h := range histories {
		if h.assigned.IsValid() && h.assigned < h.last && h.first < h.last && (h.first < h.assigned || h.looped) {
			unstable = append(unstable, v)
		}
	}
	return unstable
}

// closureOrLoop returns where a node's closure starts, if it has one. The body of a range over a function is one.
func closureOrLoop(node ast.Node, info *types.Info) (closure token.Pos, isLoop bool) {
	switch node := node.(type) {
	case *ast.FuncLit:
		return node.Pos(), false
	case *ast.RangeStmt:
		if _, isFunction := info.TypeOf(node.X).Underlying().(*types.Signature); isFunction {
			return node.X.End(), false
		}
		return token.NoPos, true
	}
	_, isLoop = node.(*ast.ForStmt)
	return token.NoPos, isLoop
}

// endOfAssignment is valid if a name, or a field or element that its variable holds in place, is assigned to.
func endOfAssignment(target ast.Expr, around []ast.Node, info *types.Info) token.Pos {
	var targets []ast.Expr
	parent, kind := around[len(around)-1], info.TypeOf(target).Underlying()
	switch parent := parent.(type) {
	case *ast.SelectorExpr:
		if _, isStruct := kind.(*types.Struct); isStruct && parent.X == target {
			return endOfAssignment(parent, around[:len(around)-1], info)
		}
	case *ast.IndexExpr:
		if _, isArray := kind.(*types.Array); isArray && parent.X == target {
			return endOfAssignment(parent, around[:len(around)-1], info)
		}
	case *ast.AssignStmt:
		targets = parent.Lhs
	case *ast.IncDecStmt:
		targets = []ast.Expr{parent.X}
	}
	if slices.Contains(targets, target) {
		return parent.End()
	}
	return token.NoPos
}
