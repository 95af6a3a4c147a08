package repotest

import (
	"go/ast"
	"go/constant"
	"go/types"
	"strings"
)

// addProtocol adds what a node of the package web shows of its routes and messages.
func (s surface) addProtocol(node ast.Node, info *types.Info) {
	switch node := node.(type) {
	case *ast.CallExpr:
		s.addProtocolCall(node, info)
	case *ast.FuncDecl:
		if node.Name.Name == "kindOf" {
			s.addRequests(node, info)
		}
	case *ast.CompositeLit: // wire.Tile{Envelope: wire.Envelope{Type: "tile"}}
		if name := messageType(fieldOf(node, "Envelope"), info); name != "" {
			s.addMessage(name, info.TypeOf(node))
		}
	case *ast.AssignStmt: // header.Envelope = wire.Envelope{Type: "scene"}
		if field, ok := node.Lhs[0].(*ast.SelectorExpr); ok && messageType(node.Rhs[0], info) != "" {
			s.addMessage(messageType(node.Rhs[0], info), info.TypeOf(field.X))
		}
	}
}

func (s surface) addProtocolCall(call *ast.CallExpr, info *types.Info) {
	if len(call.Args) == 0 || textOf(call.Args[0], info) == "" {
		return
	}
	switch called, name := calledName(call, info), textOf(call.Args[0], info); {
	case strings.Contains(called, "go-chi/chi") && name[0] == '/':
		s.add("http route %s %s", strings.ToUpper(called[strings.LastIndex(called, ".")+1:]), name)
	case called == "(*net/http.Request).FormValue", called == "(net/url.Values).Get":
		s.add("http parameter %s", name)
	case called == "internal/viewer/wire.NewArray":
		s.add("websocket array %s %s", name, info.TypeOf(call.Args[1]).Underlying().(*types.Slice).Elem())
	}
}

// addRequests takes the types from the cases of a switch. All requests share one set of keys.
func (s surface) addRequests(kindOf *ast.FuncDecl, info *types.Info) {
	for node := range ast.Preorder(kindOf) {
		if clause, ok := node.(*ast.CaseClause); ok {
			for _, name := range clause.List {
				s.add("websocket request %s", textOf(name, info))
			}
		}
	}
	wire := must(compiled.Import(module + "internal/viewer/wire")).Scope()
	s.addJSON("websocket request-key ", wire.Lookup("Request").Type())
	s.addJSON("websocket envelope ", wire.Lookup("Envelope").Type())
	s.add("websocket version %s", wire.Lookup("Version").(*types.Const).Val())
}

func (s surface) addMessage(name string, header types.Type) {
	s.add("websocket message %s", name)
	s.addJSON("websocket message "+name+" ", header)
}

// messageType returns "" unless the expression is an envelope.
func messageType(expression ast.Expr, info *types.Info) string {
	if literal, ok := expression.(*ast.CompositeLit); ok && isEnvelope(info.TypeOf(literal)) {
		return textOf(fieldOf(literal, "Type"), info)
	}
	return ""
}

func isEnvelope(t types.Type) bool { return t.String() == module+"internal/viewer/wire.Envelope" }

func fieldOf(literal *ast.CompositeLit, name string) ast.Expr {
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok && types.ExprString(pair.Key) == name {
			return pair.Value
		}
	}
	return nil
}

// textOf returns "" unless the expression is a constant string.
func textOf(expression ast.Expr, info *types.Info) string {
	if value := info.Types[expression].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value)
	}
	return ""
}

// calledName gives "internal/viewer/wire.NewArray" or "(net/url.Values).Get".
func calledName(call *ast.CallExpr, info *types.Info) string {
	name, _ := call.Fun.(*ast.Ident)
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	if function, ok := info.Uses[name].(*types.Func); ok {
		return strings.Replace(function.FullName(), module, "", 1)
	}
	return ""
}
