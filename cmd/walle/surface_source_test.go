package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const module = "github.com/walle/walle/"

// A source is the code of the binary, with its types. It shows what reflection cannot:
// names that are not exported, and the types that a closure prints or stores.
type source struct {
	types.Info
	packages map[string]*types.Package // by path in the module
	files    map[string][]*ast.File    // likewise
	bodies   map[types.Object]ast.Node // of each function, and the first value of each local variable
	others   types.Importer
}

func readSource(t *testing.T) *source {
	s, err := theSource()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

var theSource = sync.OnceValues(func() (*source, error) {
	list := exec.Command("go", "list", "-deps", "-export", "-json=ImportPath,Dir,GoFiles,Export", ".", module+"spec/...", module+"state/...")
	list.Stderr = os.Stderr
	listed, err := list.Output()
	s := &source{packages: map[string]*types.Package{}, files: map[string][]*ast.File{}, bodies: map[types.Object]ast.Node{}, Info: types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
	positions, compiled := token.NewFileSet(), map[string]string{}
	s.others = importer.ForCompiler(positions, "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for in := json.NewDecoder(bytes.NewReader(listed)); err == nil && in.More(); { // a package comes after those that it imports
		var p struct {
			ImportPath, Dir, Export string
			GoFiles                 []string
		}
		err = in.Decode(&p)
		compiled[p.ImportPath] = p.Export
		if path, ours := strings.CutPrefix(p.ImportPath, module); ours {
			err = s.read(positions, path, p.Dir, p.GoFiles)
		}
	}
	return s, err
})

func (s *source) read(positions *token.FileSet, path, dir string, names []string) (err error) {
	for _, name := range names {
		file, err := parser.ParseFile(positions, filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		s.files[path] = append(s.files[path], file)
	}
	s.packages[path], err = (&types.Config{Importer: s}).Check(module+path, positions, s.files[path], &s.Info)
	s.inspect(path, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.FuncDecl:
			s.bodies[s.Defs[n.Name]] = n
		case *ast.ValueSpec:
			for i, value := range n.Values {
				s.bodies[s.Defs[n.Names[i]]] = value
			}
		case *ast.AssignStmt:
			for i, value := range n.Rhs {
				if name, ok := n.Lhs[i].(*ast.Ident); ok && s.Defs[name] != nil {
					s.bodies[s.Defs[name]] = value
				}
			}
		}
	})
	return err
}

// Import implements types.Importer.
func (s *source) Import(path string) (*types.Package, error) {
	if path, ours := strings.CutPrefix(path, module); ours {
		return s.packages[path], nil
	}
	return s.others.Import(path)
}

func (s *source) inspect(path string, visit func(ast.Node)) {
	for _, file := range s.files[path] {
		for n := range ast.Preorder(file) {
			visit(n)
		}
	}
}

// reach visits a node, and the bodies of all that it names and that pass a test, to any depth.
func (s *source) reach(from ast.Node, follow func(types.Object) bool, visit func(ast.Node)) {
	seen := map[types.Object]bool{}
	for queue := []ast.Node{from}; len(queue) > 0; queue = queue[1:] {
		for n := range ast.Preorder(queue[0]) {
			visit(n)
			if used := s.used(n); used != nil && !seen[used] && s.bodies[used] != nil && follow(used) {
				seen[used], queue = true, append(queue, s.bodies[used])
			}
		}
	}
}

func within(path string) func(types.Object) bool {
	return func(o types.Object) bool { return o.Pkg().Path() == module+path }
}

// used returns what a name refers to, or nil for any other node.
func (s *source) used(n ast.Node) types.Object {
	if selector, ok := n.(*ast.SelectorExpr); ok {
		n = selector.Sel
	}
	name, _ := n.(*ast.Ident)
	if f, ok := s.Uses[name].(*types.Func); ok {
		return f.Origin()
	}
	return s.Uses[name]
}

// call returns the bare name of the function that a node calls, if it is such a call.
func (s *source) call(n ast.Node) (name string, args []ast.Expr) {
	if call, ok := n.(*ast.CallExpr); ok && s.used(call.Fun) != nil {
		return s.used(call.Fun).Name(), call.Args
	}
	return "", nil
}

// literal returns the fields of a node, if it is a literal of the named struct.
func (s *source) literal(n ast.Node, name string) map[string]ast.Expr {
	literal, ok := n.(*ast.CompositeLit)
	if !ok || typeName(s.TypeOf(literal)) != name {
		return nil
	}
	fields := map[string]ast.Expr{}
	for i, value := range literal.Elts {
		if pair, keyed := value.(*ast.KeyValueExpr); keyed {
			fields[fmt.Sprint(pair.Key)] = pair.Value
		} else {
			fields[s.TypeOf(literal).Underlying().(*types.Struct).Field(i).Name()] = value
		}
	}
	return fields
}

// text returns the value of a node that is a constant string, and "" for any other.
func (s *source) text(n ast.Node) string {
	e, _ := n.(ast.Expr)
	if value := s.Types[e].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value)
	}
	return ""
}

func typeName(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

// lookUp returns a package's own declaration, which a gatherer relies on.
func (s *source) lookUp(t *testing.T, path, name string) types.Object {
	if p := s.packages[path]; p != nil && p.Scope().Lookup(name) != nil {
		return p.Scope().Lookup(name)
	}
	t.Fatalf("%s has no %s; tell this test its new name", path, name)
	return nil
}
