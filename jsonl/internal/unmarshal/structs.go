package unmarshal

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/inputformat/inputformat/internal/structs"
)

// Fields returns those of a struct, as encoding/json names them. Those of one name and rank hide
// each other, but where they are one field that two ways lead to, it depends on the ways.
var Fields = structs.Cached(func(t reflect.Type) []structs.Field {
	all := slices.DeleteFunc(structs.Fields(t, tagOf), func(f structs.Field) bool { return f.IsHidden })
	return slices.DeleteFunc(slices.Clone(all), func(f structs.Field) bool {
		isRival := func(other structs.Field) bool {
			return other.Name == f.Name && (other.In != f.In || other.Index[len(other.Index)-1] != f.Index[len(f.Index)-1])
		}
		return f.IsAmbiguous && slices.ContainsFunc(all, isRival)
	})
})

func tagOf(f reflect.StructField) structs.Tag {
	tag := f.Tag.Get("json")
	parts := strings.Split(tag, ",")
	name := validName.FindString(parts[0])
	if name == "" && f.Anonymous && structs.IsStruct(f.Type) {
		return structs.Tag{IsFlattened: true}
	}
	return structs.Tag{Name: cmp.Or(name, f.Name), Options: parts[1:], IsLeftOut: tag == "-", IsExplicit: name != ""}
}

var validName = regexp.MustCompile(`^[-\pL\p{Nd}!#$%&()*+./:;<=>?@\[\]^_{|}~ ]+$`)

// A structPlan decodes objects into one type of struct.
type structPlan struct {
	fields  []target
	routes  []route // in place of the fields, under a [Binder]
	members members
}

// A target is where the value of a key goes.
type target struct {
	name   string
	decode decodeFunc // nil if it is skipped
	offset uintptr
	lastIn *int // the last record that had the name, in any letter case
}

func (pl *planner) structOf(t reflect.Type) *structPlan {
	plan := &structPlan{members: newMembers(&pl.learned)}
	for _, f := range Fields(t) {
		field := pl.targetOf(f, structs.PlaceOf(t, f.Index))
		field.lastIn = cmp.Or(plan.find(f.Name).lastIn, new(int))
		plan.fields = append(plan.fields, field)
	}
	pl.structs[t] = plan
	return plan
}

func (pl *planner) targetOf(f structs.Field, place structs.Place) target {
	if f.IsAmbiguous || place.IsPrivate {
		return target{name: f.Name, decode: giveUp}
	}
	decode, quotable := pl.plan(f.Type), f.Type
	if quotable.Kind() == reflect.Pointer {
		quotable = quotable.Elem()
	}
	isScalar := byKind[quotable.Kind()] != nil || quotable.Kind() == reflect.Uintptr
	switch {
	case !isScalar || !slices.Contains(f.Options, "string"):
	case hasMethod(quotable):
		decode = giveUp
	default:
		decode = inQuotes(decode)
	}
	if !place.IsIndirect() {
		return target{name: f.Name, decode: decode, offset: place.Offset}
	}
	return target{name: f.Name, decode: func(s *state, text []byte, i int, p unsafe.Pointer) int {
		if !s.spend(place.Missing(p)) {
			return failed
		}
		return decode(s, text, i, unsafe.Add(place.Owner(p), place.Offset))
	}}
}

// find prefers the field of the same spelling to the first in another letter case.
func (plan *structPlan) find(name string) target {
	if plan.routes != nil {
		return plan.follow(name)
	}
	i := slices.IndexFunc(plan.fields, func(f target) bool { return f.name == name })
	if i < 0 {
		i = slices.IndexFunc(plan.fields, func(f target) bool { return strings.EqualFold(f.name, name) })
	}
	if i < 0 {
		return target{}
	}
	return plan.fields[i]
}

// decode is where the time goes, so it makes no call for a key that it expects, nor for
// a plain string that it skips.
func (plan *structPlan) decode(s *state, text []byte, i int, p unsafe.Pointer) int {
	if at(text, i) != '{' {
		return null(text, i)
	}
	if len(plan.fields)+len(plan.routes) == 0 && plan.members.areErratic() {
		return skipObject(text, i, s.depth+1)
	}
	s.depth++
	if s.depth > maxDepth {
		return failed
	}
	for last := &plan.members.start; ; {
		m := last.next
		if i <= len(text)-shortLead && m.startsWith(word(text, i), word(text, i+8)) {
			i += len(m.lead)
		} else {
			m, i = plan.memberAfter(last, s, text, i)
		}
		if m == nil {
			s.depth--
			return i
		}
		var c byte
		i, c = token(text, i)
		last = m
		switch {
		case m.decode != nil:
			*m.lastIn = s.record
			i = m.decode(s, text, i, unsafe.Add(p, m.offset))
		case c == '"':
			i = skipPlain(text, i+1)
			if at(text, i) == '"' {
				i++
			} else {
				i, _ = finishString(text, i)
			}
		case c == '{' && m.within != nil:
			i = m.within.decode(s, text, i, nil)
		case c-'0' < 10:
			i = skipNumber(text, i)
		default:
			i = skip(text, i, s.depth)
		}
	}
}

// memberAfter reads the lead that follows a member, or else the end of the object.
func (plan *structPlan) memberAfter(last *member, s *state, text []byte, start int) (_ *member, end int) {
	toKey := next
	switch {
	case last == &plan.members.start:
		toKey = first
	case at(text, start) == '}':
		return nil, start + 1
	}
	if end := literal(text, start, last.next.lead); end != failed && last.next != nobody {
		return last.next, end
	}
	i, more := toKey(text, start, '}')
	if !more {
		return nil, i
	}
	name, i := s.unquote(text, i)
	i, c := token(text, i)
	if c != ':' {
		return nil, failed
	}
	lead := text[start : i+1]
	m := plan.members.byLead[string(lead)]
	if m == nil {
		_, c := token(text, i+1)
		m = plan.members.learn(lead, plan.find(string(name)), c == '{')
	}
	plan.members.misses++
	if m != &plan.members.stranger {
		last.next = m
	}
	return m, i + 1
}
