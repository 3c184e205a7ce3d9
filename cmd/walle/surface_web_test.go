package main

import (
	"go/ast"
	"go/types"
	"testing"
)

func routeFacts(t *testing.T, s *source, f facts) {
	const web = "cmd/internal/ops/web"
	f.shape("an error", s.lookUp(t, web, "failure").Type())
	writeError := s.lookUp(t, web, "writeError")
	follow := func(o types.Object) bool { return within(web)(o) && o != writeError }
	s.inspect(web, func(n ast.Node) {
		if route := s.literal(n, "web.route"); route != nil {
			pattern := s.text(route["pattern"])
			f.add("%s: access %s", pattern, route["access"])
			s.reach(route["serve"], follow, func(n ast.Node) { s.exchangeFacts(f, pattern, n) })
		}
	})
}

// exchangeFacts adds what one node of a handler reads from the request, or answers.
func (s *source) exchangeFacts(f facts, pattern string, n ast.Node) {
	shape := func(part string, t types.Type) {
		if _, generic := t.(*types.TypeParam); !generic {
			f.shape(pattern+" "+part, t)
		}
	}
	query := func(from, key ast.Expr) {
		if s.text(key) != "" && typeName(s.TypeOf(from)) == "url.Values" {
			f.add("%s: query %s", pattern, s.text(key))
		}
	}
	if index, ok := n.(*ast.IndexExpr); ok {
		query(index.X, index.Index)
	}
	switch name, args := s.call(n); name {
	case "api", "hostAPI", "shows", "showsReadable":
		shape("answer", s.TypeOf(args[0]).Underlying().(*types.Signature).Results().At(0).Type())
	case "previews", "save": // they decode the last parameter of the function that they are given
		parameters := s.TypeOf(args[len(args)-1]).Underlying().(*types.Signature).Params()
		shape("body", parameters.At(parameters.Len()-1).Type())
	case "writeJSON":
		shape("answer", s.TypeOf(args[2]))
	case "Write":
		if len(args) == 3 { // to a WebSocket
			shape("message", s.TypeOf(args[2]))
		}
	case "decode":
		shape("body", s.TypeOf(args[0]).(*types.Pointer).Elem())
	case "number":
		f.add("%s: query %s", pattern, s.text(args[0]))
	case "Get", "Has":
		query(n.(*ast.CallExpr).Fun.(*ast.SelectorExpr).X, args[0])
	}
}
