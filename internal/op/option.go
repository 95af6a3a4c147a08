package op

import (
	"cmp"
	"context"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
)

// Option is an exported field of an options struct, or of a struct within it, that has these tags:
//
//	flag:"size"            its name
//	help:"the edge {S}"    its help, with the name of its value in braces
//	required:"true"        it has no default
//	oneof:"mean max"       the words that a string may be
//	number:"positive"      a float64 is above 0. With "length" it may be 0, and with "any" infinite. Otherwise it is finite.
//	min:"1" max:"255"      the range of an int
//
// Its type says how text fills it: bool, int, float64, string, Path, geom.Vec3, Direction, Data, or any type with
// UnmarshalText. A pointer stays nil until it is given. A []float64 is a comma list, and any other slice grows each
// time that the flag is repeated.
type Option struct {
	Name string
	// Help has Value between braces.
	Help, Value string
	Required    bool
	// IsSwitch says that it takes no value.
	IsSwitch bool
	// Words are those that it takes, if there are few.
	Words []string

	field reflect.Value
	index []int
	tag   reflect.StructTag
}

// parsedTags holds the options of each type of struct, without their fields, since Python asks for them in every call.
var parsedTags sync.Map

func optionsOf(fields reflect.Value) []Option {
	parsed, ok := parsedTags.Load(fields.Type())
	if !ok {
		parsed = parseTags(fields.Type(), nil)
		parsedTags.Store(fields.Type(), parsed)
	}
	const shared = 2 // Step.Flags adds the output and the columns.
	options := append(make([]Option, 0, len(parsed.([]Option))+shared), parsed.([]Option)...)
	for i := range options {
		options[i].field = fields.FieldByIndex(options[i].index)
	}
	return options
}

func parseTags(fields reflect.Type, within []int) (options []Option) {
	for field := range fields.Fields() {
		tag, index := field.Tag, slices.Concat(within, field.Index)
		if name := tag.Get("flag"); name != "" {
			option := Option{Name: name, Required: tag.Get("required") != "", IsSwitch: field.Type.Kind() == reflect.Bool, index: index, tag: tag}
			option.Words = strings.Fields(tag.Get("oneof"))
			options = append(options, option.withHelp(tag.Get("help")))
		} else if field.Type.Kind() == reflect.Struct && field.IsExported() {
			options = append(options, parseTags(field.Type, index)...)
		}
	}
	return options
}

// Type is that of the option's field.
func (o Option) Type() reflect.Type { return o.field.Type() }

func (o Option) withHelp(help string) Option {
	_, rest, _ := strings.Cut(help, "{")
	o.Value, _, _ = strings.Cut(rest, "}")
	o.Help = help
	return o
}

func (o Option) set(field reflect.Value, text string) (err error) {
	switch target := field.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(text))
	case *bool:
		*target, err = strconv.ParseBool(text)
	case *int:
		*target, err = o.parseInt(text)
	case *float64:
		*target, err = o.parseFloat(text)
	case *[]float64:
		*target, err = listOf(o.parseFloat)(text)
	case *geom.Vec3:
		*target, err = parseVec3(text)
	case *[]string:
		*target = append(*target, strings.Split(text, ",")...)
	default:
		return o.setByKind(field, text)
	}
	return err
}

func (o Option) setByKind(field reflect.Value, text string) error {
	switch field.Kind() {
	case reflect.String:
		field.SetString(text)
		return checkWord(text, o.Words)
	case reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		return o.set(field.Elem(), text)
	case reflect.Slice:
		field.Set(reflect.Append(field, reflect.Zero(field.Type().Elem())))
		return o.set(field.Index(field.Len()-1), text)
	}
	return fmt.Errorf("no text can fill an option of the type %s", field.Type())
}

func (o Option) parseFloat(text string) (float64, error) {
	switch o.tag.Get("number") {
	case "positive":
		return ParseSize(text)
	case "length":
		return ParseLength(text)
	case "any":
		return parseDistance(text)
	}
	return parseFinite(text)
}

func (o Option) parseInt(text string) (int, error) {
	least, _ := strconv.Atoi(o.tag.Get("min"))
	most, noMost := strconv.Atoi(o.tag.Get("max"))
	value, err := strconv.Atoi(text)
	switch {
	case err == nil && value >= least && (noMost != nil || value <= most):
		return value, nil
	case noMost != nil:
		return 0, fmt.Errorf("give a whole number that is %d or more", least)
	}
	return 0, fmt.Errorf("give a whole number from %d to %d", least, most)
}

// Path is the name of a file or folder that the operation opens or writes itself.
type Path string

// UnmarshalText refuses an empty name.
func (p *Path) UnmarshalText(text []byte) error {
	path, err := ParsePath(string(text))
	*p = Path(path)
	return err
}

// Data is an option that is data, such as a cloud, a polygon or a matrix. A path fills it before the input is opened,
// through the method of *T that Loader names, and so does a name from Step.Lend.
// A caller that has the data sets Value instead.
type Data[T any] struct {
	Path  string
	Value *T
}

// Loader is a pointer to the value of a Data option.
type Loader interface {
	Load(ctx context.Context, reader *input.Reader, path string) error
}

// IsGiven reports whether the option was set, even if it has not been filled yet.
func (d Data[T]) IsGiven() bool { return d.Path != "" || d.Value != nil }

// UnmarshalText takes the path.
func (d *Data[T]) UnmarshalText(text []byte) (err error) {
	d.Path, err = ParsePath(string(text))
	return err
}

func (d *Data[T]) load(ctx context.Context, reader *input.Reader) error {
	if d.Path == "" || d.Value != nil {
		return nil
	}
	d.Value = new(T)
	loader, ok := any(d.Value).(Loader)
	if !ok {
		return errors.New("no path can fill an option of the type " + reflect.TypeFor[T]().String())
	}
	return loader.Load(ctx, reader, d.Path)
}

// files lets a type say that a word is no path, as the name of a preset, or stands for several, as a folder does.
func (d *Data[T]) files(text string) []string {
	if text == input.Demo {
		return nil
	}
	if own, ok := any(new(T)).(interface{ files(string) []string }); ok {
		return own.files(text)
	}
	return []string{text}
}

type anyData interface {
	load(context.Context, *input.Reader) error
	files(text string) []string
}

// data returns the option's value, or each of its values, if it is Data.
func (o Option) data() (all []anyData) {
	add := func(field reflect.Value) {
		if data, ok := field.Addr().Interface().(anyData); ok {
			all = append(all, data)
		}
	}
	if add(o.field); o.field.Kind() == reflect.Slice {
		for i := range o.field.Len() {
			add(o.field.Index(i))
		}
	}
	return all
}

// isData reports whether the option is Data, or a list of those.
func (o Option) isData() bool {
	own := o.field.Type()
	if own.Kind() == reflect.Slice {
		own = own.Elem()
	}
	return reflect.PointerTo(own).Implements(reflect.TypeFor[anyData]())
}

// IsList reports whether each time that the option is given adds to its value.
func (o Option) IsList() bool {
	return o.field.Kind() == reflect.Slice && o.field.Type() != reflect.TypeFor[[]float64]()
}

// valueOr returns an optional flag's value, or else its default.
func valueOr[T any](given *T, otherwise T) T { return *cmp.Or(given, &otherwise) }
