// Package cell is the part of the notebook kernel that does not depend on the
// interpreter: how a cell is split, interrupted, watched and shown.
package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// CheckArgument takes the place of a connection file, to make the kernel import its packages and exit.
const CheckArgument = "check-imports"

// Step is what runs at once: a statement, an expression, or neighbouring
// declarations, which may refer to each other in any order.
type Step struct {
	Nodes []ast.Node
	// Assigns names the variables that the statement sets.
	Assigns []string
	// Unread is the last of them, if the rest of the cell does not read it.
	// An error that lands there would pass unseen.
	Unread string
	// Shows says whether the step has a value worth showing.
	Shows bool
}

// Steps splits the top-level nodes of a cell.
func Steps(nodes []ast.Node) []Step {
	nodes = slices.Clone(nodes)
	for i, node := range nodes {
		nodes[i] = shortDeclaration(node)
	}
	var steps []Step
	for i, node := range nodes {
		if i > 0 && isDeclaration(node) && isDeclaration(nodes[i-1]) {
			last := &steps[len(steps)-1]
			last.Nodes = append(last.Nodes, node)
			continue
		}
		step := Step{Nodes: []ast.Node{node}, Shows: shows(node)}
		if assignment, ok := node.(*ast.AssignStmt); ok {
			for _, target := range assignment.Lhs {
				step.Unread = variableName(target)
				if step.Unread != "" {
					step.Assigns = append(step.Assigns, step.Unread)
				}
			}
			// A lone error under another name is there on purpose, as in errStop := errors.New("stop").
			deliberate := len(assignment.Lhs) == 1 && step.Unread != "err"
			if deliberate || isRead(step.Unread, nodes[i+1:]) {
				step.Unread = ""
			}
		}
		steps = append(steps, step)
	}
	return steps
}

// shortDeclaration turns "var a, b = f()", which the interpreter refuses, into "a, b := f()".
func shortDeclaration(node ast.Node) ast.Node {
	declaration, ok := node.(*ast.GenDecl)
	if !ok || declaration.Tok != token.VAR || len(declaration.Specs) != 1 {
		return node
	}
	spec := declaration.Specs[0].(*ast.ValueSpec)
	if spec.Type != nil || len(spec.Names) == len(spec.Values) {
		return node
	}
	assignment := &ast.AssignStmt{Tok: token.DEFINE, Rhs: spec.Values}
	for _, name := range spec.Names {
		assignment.Lhs = append(assignment.Lhs, name)
	}
	return assignment
}

// shows holds for any expression but a print, whose value is a count of bytes.
func shows(node ast.Node) bool {
	if call, ok := node.(*ast.CallExpr); ok {
		function := types.ExprString(call.Fun)
		return !strings.HasPrefix(function, "fmt.Print") && !strings.HasPrefix(function, "fmt.Fprint")
	}
	_, ok := node.(ast.Expr)
	return ok
}

func isDeclaration(node ast.Node) bool {
	_, ok := node.(ast.Decl)
	return ok
}

// variableName returns "" for the blank identifier, and for a field or an element.
func variableName(target ast.Expr) string {
	if name, ok := target.(*ast.Ident); ok && name.Name != "_" {
		return name.Name
	}
	return ""
}

// isRead says whether nodes use a variable before they assign it again.
func isRead(name string, nodes []ast.Node) bool {
	read, replaced := false, false
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		if read || replaced {
			return false
		}
		switch node := node.(type) {
		case *ast.Ident:
			read = node.Name == name
		case *ast.SelectorExpr: // a field of that name is not the variable
			ast.Inspect(node.X, visit)
			return false
		case *ast.AssignStmt:
			if slices.ContainsFunc(node.Lhs, func(target ast.Expr) bool { return variableName(target) == name }) {
				for _, value := range node.Rhs {
					ast.Inspect(value, visit)
				}
				replaced = true
			}
		}
		return true
	}
	for _, node := range nodes {
		ast.Inspect(node, visit)
	}
	return read
}

// Imports returns the paths that a cell imports.
func Imports(nodes []ast.Node) []string {
	var paths []string
	for _, node := range nodes {
		declaration, ok := node.(*ast.GenDecl)
		if !ok {
			continue
		}
		for _, spec := range declaration.Specs {
			if spec, ok := spec.(*ast.ImportSpec); ok {
				path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked the literal
				paths = append(paths, path)
			}
		}
	}
	return paths
}
