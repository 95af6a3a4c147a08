package repotest

import (
	"cmp"
	"go/types"
	"reflect"
	"strings"
)

// addJSON adds a line for each value in a type's JSON, such as "layers[].id integer". A * stands for any key.
func (s surface) addJSON(path string, t types.Type) {
	switch inside := pointedTo(t).Underlying().(type) {
	case *types.Struct:
		s.addKeys(path, inside)
	case *types.Map:
		s.addJSON(below(path, "*"), inside.Elem())
	case interface{ Elem() types.Type }:
		s.addJSON(path+"[]", inside.Elem())
	case *types.Basic:
		kinds := map[types.BasicInfo]string{types.IsBoolean: "boolean", types.IsInteger: "integer", types.IsFloat: "number", types.IsString: "string"}
		s.add("%s %s", path, kinds[inside.Info()&^types.IsUnsigned])
	default:
		s.add("%s any", path)
	}
}

// addKeys leaves out a message's envelope, which is listed once.
func (s surface) addKeys(path string, fields *types.Struct) {
	for i := range fields.NumFields() {
		field := fields.Field(i)
		switch key, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ","); {
		case key == "-" || isEnvelope(field.Type()):
		case key == "" && field.Embedded():
			s.addJSON(path, field.Type())
		case field.Exported():
			s.addJSON(below(path, cmp.Or(key, field.Name())), field.Type())
		}
	}
}

// below needs no dot at the top, where the path ends in a space.
func below(path, key string) string {
	if strings.HasSuffix(path, " ") {
		return path + key
	}
	return path + "." + key
}
