package main

import (
	"go/types"
	"slices"
	"strings"
	"testing"
)

func goFacts(t *testing.T, s *source, f facts) {
	for path, p := range s.packages {
		if p.Name() == "main" || slices.Contains(strings.Split(path, "/"), "internal") {
			continue
		}
		for _, name := range p.Scope().Names() {
			if o := p.Scope().Lookup(name); o.Exported() {
				declarationFacts(f, path+": ", o)
				if _, record := o.Type().Underlying().(*types.Struct); record && f[path+": "+name+" is comparable"] && typeName(o.Type()) != "spec.Problem" {
					t.Errorf("%s.%s is comparable, so it could never gain a list; give it the field `_ [0]func()`", path, name)
				}
			}
		}
	}
}

func declarationFacts(f facts, path string, o types.Object) {
	switch o := o.(type) {
	case *types.Const:
		f.add("%s%s const %s = %s", path, o.Name(), spell(o.Type()), o.Val().ExactString())
	case *types.Var:
		f.add("%s%s var %s", path, o.Name(), spell(o.Type()))
	case *types.Func:
		var parameters []string
		for p := range o.Signature().TypeParams().TypeParams() {
			parameters = append(parameters, " ["+p.String()+" "+spell(p.Constraint())+"]")
		}
		f.add("%s%s%s %s", path, o.Name(), strings.Join(parameters, ""), spell(o.Type()))
	case *types.TypeName:
		typeFacts(f, path+o.Name(), o.Type())
	}
}

func typeFacts(f facts, name string, t types.Type) {
	if record, ok := t.Underlying().(*types.Struct); !ok {
		f.add("%s type %s", name, spell(t.Underlying()))
	} else {
		f.add("%s type struct", name)
		for i := range record.NumFields() {
			if field := record.Field(i); field.Exported() {
				kind := map[bool]string{false: "field", true: "embedded"}[field.Embedded()]
				f.add("%s", strings.TrimSpace(name+"."+field.Name()+" "+kind+" "+spell(field.Type())+" "+record.Tag(i)))
			}
		}
	}
	if types.Comparable(t) {
		f.add("%s is comparable", name)
	}
	for on, receiver := range map[string]types.Type{"value": t, "pointer": types.NewPointer(t)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() {
				f.add("%s.%s on a %s %s", name, method.Obj().Name(), on, spell(method.Type()))
			}
		}
	}
}

// spell leaves out the names of parameters, which no caller can depend on.
func spell(t types.Type) string { return typeName(nameless(t)) }

func nameless(t types.Type) types.Type {
	signature, ok := t.(*types.Signature)
	if !ok {
		return t
	}
	bare := func(named *types.Tuple) *types.Tuple {
		var all []*types.Var
		for v := range named.Variables() {
			all = append(all, types.NewParam(0, nil, "", nameless(v.Type())))
		}
		return types.NewTuple(all...)
	}
	return types.NewSignatureType(nil, nil, nil, bare(signature.Params()), bare(signature.Results()), signature.Variadic())
}
