package main

import (
	"cmp"
	"fmt"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// source has the packages whose types make the interface, by name.
type source map[string]*types.Package

// loadSource reads the files in this process, so that a change to them voids the test's cached result.
func loadSource(t *testing.T) source {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes | packages.NeedSyntax, Dir: "../.."},
		"./lsp", "./agent", "./index", "./internal/config", "./cmd/agentls")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("cannot load the source: ", err)
	}
	code := source{}
	for _, p := range loaded {
		code[p.Name] = p.Types
	}
	return code
}

func (s source) exports(names ...string) (lines []string) {
	for _, name := range names {
		scope := s[name].Scope()
		for _, member := range scope.Names() {
			if object := scope.Lookup(member); object.Exported() {
				lines = append(lines, declarationLines(name+"."+member, object)...)
			}
		}
	}
	return lines
}

func declarationLines(name string, object types.Object) (lines []string) {
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("%s const %s = %s", name, spell(object.Type()), object.Val().ExactString())}
	case *types.Var:
		return []string{name + " var " + spell(object.Type())}
	case *types.Func:
		return []string{name + " " + spell(object.Type())}
	}
	if fields, isStruct := object.Type().Underlying().(*types.Struct); isStruct {
		lines = append(lines, name+" struct")
		for field := range fields.Fields() {
			if field.Exported() {
				lines = append(lines, name+"."+field.Name()+" field "+spell(field.Type()))
			}
		}
	} else { // An interface is one line, since a new method breaks those who implement it.
		lines = append(lines, name+" type "+spell(object.Type().Underlying()))
	}
	if types.Comparable(object.Type()) {
		lines = append(lines, name+" is comparable")
	}
	for receiver, of := range map[string]types.Type{"value": object.Type(), "pointer": types.NewPointer(object.Type())} {
		for method := range types.NewMethodSet(of).Methods() {
			if method.Obj().Exported() {
				lines = append(lines, fmt.Sprintf("%s.%s on a %s %s", name, method.Obj().Name(), receiver, spell(method.Type())))
			}
		}
	}
	return lines
}

// spell writes a type without the names of its parameters, which callers do not depend on.
func spell(of types.Type) string { return types.TypeString(unnamed(of), (*types.Package).Name) }

func unnamed(of types.Type) types.Type {
	signature, ok := of.(*types.Signature)
	if !ok || signature.TypeParams() != nil {
		return of
	}
	strip := func(tuple *types.Tuple) *types.Tuple {
		var variables []*types.Var
		for v := range tuple.Variables() {
			variables = append(variables, types.NewParam(0, nil, "", unnamed(v.Type())))
		}
		return types.NewTuple(variables...)
	}
	return types.NewSignatureType(nil, nil, nil, strip(signature.Params()), strip(signature.Results()), signature.Variadic())
}

// messages gives the JSON that the commands and the server take and give.
func (s source) messages(t *testing.T) []string {
	return append(s.input(t, "lsp-argument", "lsp.argument"), s.shapes(t, map[string]string{
		"status": "agent.Status", "event": "agent.Event", "hit": "index.Hit", "index": "index.Stats", "route": "main.routing",
		"lsp-status": "lsp.status", "lsp-event": "lsp.event", "lsp-mention": "lsp.mention",
	})...)
}

const always = " is always there"

// input describes a type that is read, and so may lack any member.
func (s source) input(t *testing.T, label, typeName string) []string {
	return slices.DeleteFunc(s.shapes(t, map[string]string{label: typeName}), func(line string) bool { return strings.HasSuffix(line, always) })
}

// shapes describes the JSON of some types, each under a label.
func (s source) shapes(t *testing.T, typeNames map[string]string) (lines []string) {
	labels := map[types.Type]string{}
	for label, qualified := range typeNames {
		pkg, name, _ := strings.Cut(qualified, ".")
		object := s[pkg].Scope().Lookup(name)
		if object == nil {
			t.Fatalf("%s is gone; name here the type that now gives the JSON of %s", qualified, label)
		}
		labels[object.Type()] = label
	}
	for root, label := range labels {
		lines = append(lines, shapeLines(label, root.Underlying(), labels)...)
	}
	return lines
}

// shapeLines has a line for each value in a type's JSON. known has the paths at which types are described already.
func shapeLines(path string, of types.Type, known map[types.Type]string) (lines []string) {
	if where, ok := known[of]; ok {
		return []string{path + " as " + where}
	}
	if types.NewMethodSet(of).Lookup(nil, "MarshalJSON") != nil {
		return []string{path + " " + spell(of)}
	}
	switch under := of.Underlying().(type) {
	case *types.Pointer:
		return shapeLines(path, under.Elem(), known)
	case *types.Slice:
		return shapeLines(path+"[]", under.Elem(), known)
	case *types.Map:
		return shapeLines(path+".*", under.Elem(), known)
	case *types.Struct:
		known = maps.Clone(known)
		known[of] = path
		for name, m := range membersOf(under) {
			lines = append(lines, shapeLines(path+"."+name, m.of, known)...)
			if !strings.Contains(m.tag.Get("json"), ",omit") {
				lines = append(lines, path+"."+name+always)
			}
			for choice := range strings.FieldsSeq(m.tag.Get("oneof")) {
				lines = append(lines, path+"."+name+" may be "+choice)
			}
		}
		return lines
	}
	return []string{path + " " + spell(of.Underlying())}
}

type member struct {
	of  types.Type
	tag reflect.StructTag
}

// membersOf gives a struct's members by their JSON names. Its own hide those of the structs that it embeds.
func membersOf(fields *types.Struct) map[string]member {
	all, own := map[string]member{}, map[string]member{}
	for i, field := range slices.Collect(fields.Fields()) {
		tag := reflect.StructTag(fields.Tag(i))
		name, _, _ := strings.Cut(tag.Get("json"), ",")
		if inner, isStruct := field.Type().Underlying().(*types.Struct); isStruct && field.Embedded() && name == "" {
			maps.Copy(all, membersOf(inner))
		} else if field.Exported() && name != "-" {
			own[cmp.Or(name, field.Name())] = member{field.Type(), tag}
		}
	}
	maps.Copy(all, own)
	return all
}
