package recipefile

import (
	"errors"
	"fmt"
	"slices"
)

// An Edit is one change to a Document. Its path has keys, and for items their indexes.
type Edit struct {
	op    operation
	path  []string
	value any
	after string
}

type operation int

const (
	set operation = iota
	remove
	push
)

// Set gives a key or an item a value, of a type that a Field may hold. It adds the
// mappings that are missing on the way.
func Set(value any, path ...string) Edit { return Edit{op: set, path: path, value: value} }

// Append adds an item to a list, which it creates if it must.
func Append(item any, path ...string) Edit { return Edit{op: push, path: path, value: item} }

// Remove takes out a key or an item, if it is there.
func Remove(path ...string) Edit { return Edit{op: remove, path: path} }

// After has a new key written after this one, if it is there, and not at the end.
func (e Edit) After(key string) Edit {
	e.after = key
	return e
}

// intent returns what a recipe should mean after the edit.
func (e Edit) intent(recipe *Value) (*Value, error) {
	switch {
	case len(e.path) == 0:
		return nil, errors.New("the edit names no key")
	case e.op == remove && recipe.Get(e.path...) == nil:
		return recipe, nil
	}
	return e.edited(recipe, e.path)
}

// edited returns a copy of v, which may be nil, with the edit made at the rest of its path.
func (e Edit) edited(v *Value, rest []string) (*Value, error) {
	if len(rest) == 0 {
		return e.outcome(v)
	}
	next := Value{Shape: Mapping}
	if v != nil && v.Shape != Null {
		next = *v
		next.Children = slices.Clone(v.Children)
	}
	i := next.find(rest[0])
	if i < 0 && next.Shape != Mapping {
		return nil, fmt.Errorf("there is no mapping to hold %q", rest[0])
	}
	if e.op == remove && len(rest) == 1 {
		next.Children = slices.Delete(next.Children, i, i+1)
		return &next, nil
	}
	child, err := e.edited(next.Get(rest[0]), rest[1:])
	switch {
	case err != nil:
		return nil, err
	case i < 0:
		next.add(rest[0], child)
	default:
		child.Key, next.Children[i] = rest[0], child
	}
	return &next, nil
}

func (e Edit) outcome(old *Value) (*Value, error) {
	given, err := valueOf(e.value)
	if err != nil || e.op == set {
		return given, err
	}
	list := &Value{Shape: List}
	if old.Is(List) {
		list.Children = slices.Clone(old.Children)
	} else if old != nil && old.Shape != Null {
		return nil, errors.New("it is not a list")
	}
	list.add("", given)
	return list, nil
}
