package repotest

import (
	"go/token"
	"go/types"
	"strings"
)

// addPackage adds a package's exported names.
func (s surface) addPackage(folder string, p *types.Package) {
	d := declarations{s, "go " + folder, p}
	for _, name := range p.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch object := p.Scope().Lookup(name).(type) {
		case *types.Const:
			value := " = " + object.Val().ExactString()
			if strings.HasPrefix(name, "Max") { // A limit may rise.
				value = ""
			}
			s.add("%s %s const %s%s", d.prefix, name, d.spell(object.Type()), value)
		case *types.Var:
			s.add("%s %s var %s", d.prefix, name, d.spell(object.Type()))
		case *types.Func:
			signature := strings.TrimPrefix(d.spell(object.Type()), "func")
			s.add("%s %s func%s%s", d.prefix, name, d.spellParameters(object.Signature().TypeParams()), signature)
		case *types.TypeName:
			d.addType(name, object.Type())
		}
	}
}

type declarations struct {
	surface
	prefix string
	home   *types.Package
}

func (d declarations) addType(name string, t types.Type) {
	named, ok := t.(*types.Named)
	if !ok {
		d.add("%s %s type = %s", d.prefix, name, d.spell(types.Unalias(t)))
		return
	}
	start := d.prefix + " " + name + " type" + d.spellParameters(named.TypeParams())
	switch inside := t.Underlying().(type) {
	case *types.Struct:
		d.add("%s struct", start)
		d.addFields(name, inside)
	case *types.Interface:
		d.addInterface(start, inside)
		return
	default:
		d.add("%s %s", start, d.spell(inside))
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if method := method.Obj(); method.Exported() {
			kind := "method"
			if types.NewMethodSet(t).Lookup(nil, method.Name()) == nil {
				kind = "pointer method"
			}
			d.add("%s %s.%s %s%s", d.prefix, name, method.Name(), kind, strings.TrimPrefix(d.spell(method.Type()), "func"))
		}
	}
}

func (d declarations) addFields(name string, fields *types.Struct) {
	for field := range fields.Fields() {
		if field.Exported() {
			d.add("%s %s.%s field %s", d.prefix, name, field.Name(), d.spell(field.Type()))
		}
		if promoted, ok := pointedTo(field.Type()).Underlying().(*types.Struct); ok && field.Embedded() {
			d.addFields(name, promoted)
		}
	}
}

// addInterface puts all methods on one line, since one more would break users' own types. A constraint may gain types.
func (d declarations) addInterface(start string, inside *types.Interface) {
	var methods []string
	for method := range inside.Methods() {
		methods = append(methods, method.Name()+strings.TrimPrefix(d.spell(method.Type()), "func"))
	}
	d.add("%s interface{%s}", start, strings.Join(methods, "; "))
	for embedded := range inside.EmbeddedTypes() {
		if union, ok := embedded.(*types.Union); ok {
			for term := range union.Terms() {
				d.add("%s includes %s", start, term)
			}
		} else {
			d.add("%s includes %s", start, d.spell(embedded))
		}
	}
}

func (d declarations) spellParameters(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	var words []string
	for parameter := range list.TypeParams() {
		words = append(words, parameter.Obj().Name()+" "+d.spell(parameter.Constraint()))
	}
	return "[" + strings.Join(words, ", ") + "]"
}

func (d declarations) spell(t types.Type) string {
	return types.TypeString(withoutNames(t), func(p *types.Package) string {
		if p == d.home {
			return ""
		}
		return strings.TrimPrefix(p.Path(), module)
	})
}

// withoutNames drops those of a function's parameters and results, on which no caller depends.
func withoutNames(t types.Type) types.Type {
	signature, ok := t.(*types.Signature)
	if !ok {
		return t
	}
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var all []*types.Var
		for v := range tuple.Variables() {
			all = append(all, types.NewParam(token.NoPos, nil, "", withoutNames(v.Type())))
		}
		return types.NewTuple(all...)
	}
	return types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
}

func pointedTo(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}
