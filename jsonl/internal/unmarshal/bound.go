package unmarshal

import (
	"database/sql"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/structs"
)

// A Binder is the slow way to fill a field from a valid value, by the rules that all our formats
// share. A decoder has it do each value that is not plainly of its field's type, such as "7" for an int.
type Binder func(f bind.Field, to reflect.Value, value []byte) error

// chooseBound returns the function for a type that a Binder fills otherwise than encoding/json does, and else nil.
func (pl *planner) chooseBound(t reflect.Type) decodeFunc {
	switch {
	case pl.binder == nil, t != reflect.TypeFor[time.Time]() && structs.Has[json.Unmarshaler](t):
		return nil
	case structs.IsSQLNull(t):
		return withValid(pl.plan(t.Field(0).Type), t.Field(1).Offset)
	case t.Kind() == reflect.Struct && !hasMethod(t) && !structs.IsTime(t):
		return pl.boundStruct(t) // which leaves a Scanner's string to the Binder
	case structs.IsTime(t), t == reflect.TypeFor[time.Duration](), structs.Has[sql.Scanner](t):
		return fromString(structs.SetterFor(t, nil))
	case t.Kind() == reflect.Array && !hasMethod(t): // where encoding/json would drop the items that do not fit
		return giveUp
	}
	return nil
}

func withValid(decode decodeFunc, offset uintptr) decodeFunc {
	return func(s *state, text []byte, i int, p unsafe.Pointer) int {
		*(*bool)(unsafe.Add(p, offset)) = at(text, i) != 'n'
		return decode(s, text, i, p)
	}
}

func fromString(set structs.Setter) decodeFunc {
	return func(s *state, text []byte, i int, p unsafe.Pointer) int {
		value, end := s.unquote(text, i)
		if end == failed {
			return null(text, i)
		}
		if set(&s.arena, value, p) != nil {
			return failed
		}
		return end
	}
}

// A boundField takes the value that one of its names leads to.
type boundField struct {
	bind.Field
	structs.Place
	decode decodeFunc
	set    structs.Setter // if the field is a plain number, truth value or string, for "7" and 7.0; or else nil
	binder Binder         // or nil, to give up where decode does
	lastIn int            // the last object that had the field
}

// A route leads from a JSON key to a struct's field. A field tagged "addr.city" has the route "addr.city"
// in the record, where isWhole is set, and the route "city" within the record's object "addr".
type route struct {
	name    string
	isWhole bool
	field   *boundField
}

func (pl *planner) boundStruct(t reflect.Type) decodeFunc {
	var fields []*boundField
	for _, f := range bind.Fields(t, "json") {
		field := &boundField{Field: f, Place: structs.PlaceOf(t, f.Index), decode: pl.plan(f.Type), binder: pl.binder}
		value := structs.NotNull(f.Type)
		if slices.Contains(f.Options, "string") && value.Kind() == reflect.String {
			field.decode = giveUp
		} else if value.PkgPath() == "" && byKind[value.Kind()] != nil {
			field.set = structs.SetterFor(f.Type, nil)
		}
		fields = append(fields, field)
	}
	pl.structs[t] = pl.planOfFields(fields)
	return numbered(pl.structs[t])
}

func (pl *planner) planOfFields(fields []*boundField) *structPlan {
	plan := &structPlan{members: newMembers(&pl.learned)}
	for _, f := range fields {
		for _, name := range f.Names() {
			plan.routes = append(plan.routes, route{name, true, f})
		}
	}
	return plan
}

// numbered gives each object that a plan decodes a number, by which a field notices a second key.
func numbered(plan *structPlan) decodeFunc {
	return func(s *state, text []byte, i int, p unsafe.Pointer) int {
		outer := s.object
		s.objects++
		s.object = s.objects
		i = plan.decode(s, text, i, p)
		s.object = outer
		return i
	}
}

// follow returns where the value of a key goes: into each field of that name, and along each path that starts with it.
func (plan *structPlan) follow(key string) target {
	var fields []*boundField
	var steps []decodeFunc
	within := &structPlan{members: newMembers(plan.members.learned)}
	for _, r := range plan.routes {
		isNamed := r.isWhole && r.field.Find([]string{key}) == 0 || !r.isWhole && bind.Find([]string{key}, r.name) == 0
		if isNamed && !slices.Contains(fields, r.field) {
			fields, steps = append(fields, r.field), append(steps, r.field.decodeOnce)
		}
		if rest, isPath := CutStep(r.name, key); isPath {
			within.routes = append(within.routes, route{rest, false, r.field})
		}
	}
	if within.routes != nil {
		steps = append(steps, within.decode) // which gives up on a list
	}
	return target{name: key, decode: inTurn(steps), lastIn: new(int)}
}

// CutStep returns the rest of a path that starts with a key, in any letter case: "city" for "addr.city" and "Addr".
func CutStep(path, key string) (rest string, found bool) {
	if len(path) <= len(key) || path[len(key)] != '.' || !strings.EqualFold(path[:len(key)], key) {
		return "", false
	}
	return path[len(key)+1:], true
}

// inTurn decodes the same value with each of some functions. It returns nil for none.
func inTurn(steps []decodeFunc) decodeFunc {
	switch len(steps) {
	case 0:
		return nil
	case 1:
		return steps[0]
	}
	return func(s *state, text []byte, i int, p unsafe.Pointer) (end int) {
		for _, decode := range steps {
			end = max(end, decode(s, text, i, p))
		}
		return end
	}
}

// decodeOnce gives up on an object that has two keys for the field, such as "id" and "ID". The slow way then chooses a key.
func (f *boundField) decodeOnce(s *state, text []byte, i int, p unsafe.Pointer) int {
	if f.lastIn == s.object || f.IsPrivate {
		return failed
	}
	f.lastIn = s.object
	if f.IsIndirect() {
		if !s.spend(f.Missing(p)) {
			return failed
		}
		p = f.Owner(p)
	}
	depth := s.depth
	end := f.decode(s, text, i, unsafe.Add(p, f.Offset))
	if c := at(text, end); end != failed && c != '.' && c|0x20 != 'e' { // an integer's decoder stops at a fraction
		return end
	}
	s.depth = depth
	return f.decodeSlowly(s, text, i, unsafe.Add(p, f.Offset))
}

func (f *boundField) decodeSlowly(s *state, text []byte, i int, p unsafe.Pointer) int {
	if f.binder == nil || s.isRefused {
		return failed
	}
	end := skip(text, i, s.depth)
	if end != failed && f.convertScalar(s, text[i:end], p) {
		return end
	}
	to := reflect.NewAt(f.Type, p).Elem()
	to.SetZero()
	s.isRefused = end == failed || !s.spend(foreignSwelling*(end-i)) || f.binder(f.Field, to, text[i:end]) != nil
	if s.isRefused {
		return failed
	}
	return end
}

// convertScalar spares the Binder the usual mismatches.
func (f *boundField) convertScalar(s *state, value []byte, p unsafe.Pointer) (ok bool) {
	if f.set == nil || value[0] == '{' || value[0] == '[' || value[0] == 'n' {
		return false
	}
	if value[0] == '"' {
		value, _ = s.unquote(value, 0)
	}
	return f.set(&s.arena, value, p) == nil
}
