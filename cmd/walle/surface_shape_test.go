package main

import (
	"cmp"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// A member is one field of a struct, as JSON has it.
type member struct {
	name, options string
	types.Type
}

// members puts those of an embedded struct in its place, unless the outer one has the name.
func members(record *types.Struct) (all []member) {
	var promoted []member
	for i := range record.NumFields() {
		field := record.Field(i)
		name, options, _ := strings.Cut(reflect.StructTag(record.Tag(i)).Get("json"), ",")
		inner := field.Type()
		if pointer, ok := inner.(*types.Pointer); ok {
			inner = pointer.Elem()
		}
		if embedded, ok := inner.Underlying().(*types.Struct); ok && field.Embedded() && name == "" {
			promoted = append(promoted, members(embedded)...)
		} else if field.Exported() && name != "-" {
			all = append(all, member{cmp.Or(name, field.Name()), options, field.Type()})
		}
	}
	for _, m := range promoted {
		if !slices.ContainsFunc(all, func(outer member) bool { return outer.name == m.name }) {
			all = append(all, m)
		}
	}
	return all
}

// shape adds a fact for a JSON value of a type, and for each value inside it. No fact
// names a Go type, since those may be renamed.
func (f facts) shape(subject string, t types.Type) { f.shapeAt(subject+": ", "", t, "", nil) }

func (f facts) shapeAt(subject, path string, t types.Type, note string, outer []types.Type) {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		f.shapeAt(subject, path, pointer.Elem(), cmp.Or(note, " or null"), outer)
		return
	}
	kind, opaque := kindOf(t)
	if path != "" || kind != "object" || t.Underlying().String() == "struct{}" {
		f.add("%s%s %s%s", subject, cmp.Or(path, "."), kind, note)
	}
	if opaque || slices.Contains(outer, t) {
		return
	}
	switch under := t.Underlying().(type) {
	case *types.Struct:
		for _, m := range members(under) {
			f.shapeAt(subject, path+"."+m.name, m.Type, map[bool]string{true: " or absent"}[strings.Contains(m.options, "omit")], append(outer, t))
		}
	case *types.Map:
		f.shapeAt(subject, path+".*", under.Elem(), "", outer)
	case interface{ Elem() types.Type }:
		f.shapeAt(subject, path+"[]", under.Elem(), "", outer)
	case *types.Basic:
		f.values(path, t)
	}
}

func kindOf(t types.Type) (kind string, opaque bool) {
	if kind := map[string]string{
		"time.Time": "time", "view.Time": "time or null", "time.Duration": "nanoseconds",
		"view.Labels": "object of strings", "spec.Schedule": "schedule", "json.RawMessage": "anything", "[]byte": "base64",
	}[typeName(t)]; kind != "" {
		return kind, true
	}
	switch under := t.Underlying().(type) {
	case *types.Struct, *types.Map:
		return "object", false
	case *types.Slice, *types.Array:
		return "list", false
	case *types.Basic:
		return map[types.BasicInfo]string{types.IsString: "string", types.IsBoolean: "boolean", types.IsInteger: "integer", types.IsFloat: "number"}[under.Info()&^types.IsUnsigned], false
	}
	return "anything", true
}

// values adds the constants of a field's type, once for all the fields of that name.
func (f facts) values(path string, t types.Type) {
	named, ok := t.(*types.Named)
	if !ok {
		return
	}
	scope := named.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && c.Type() == t {
			f.add("value: %s %s", path[max(0, strings.LastIndex(path, ".")):], c.Val().ExactString())
		}
	}
}
