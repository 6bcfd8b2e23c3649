package main

// This file and its neighbours are compiled into gophernotes' own package
// main, whose unexported names they use. See the package above.

import (
	"errors"
	"fmt"
	"go/build"
	"slices"

	"github.com/cosmos72/gomacro/ast2"
	"github.com/cosmos72/gomacro/base"
	basereflect "github.com/cosmos72/gomacro/base/reflect"
	"github.com/cosmos72/gomacro/imports"
	"github.com/cosmos72/gomacro/xreflect"

	"github.com/nmfkit/nmfkit/internal/jupyter/cell"
)

func init() {
	// The interpreter crashes on the export data of current Go. When it finds
	// none it uses reflection, and then also runs where Go is not installed.
	build.Default.GOROOT = ""
	// This proxy does not match its interface, which fails the import of "display".
	delete(display.Proxies, "JSONer")
}

// evalCell takes the place of doEval. It returns the cell's result already rendered.
func (kernel *Kernel) evalCell(receipt msgReceipt, outerr OutErr, code string) ([]any, []xreflect.Type, error) {
	session.Begin(receipt.Msg.Header.MsgID, receipt.Publish)
	var result Data
	err := guard(func() (err error) {
		result, err = kernel.runCell(evalSpecialCommands(kernel.ir, outerr, code))
		return err
	})
	if err = session.End(err); err != nil {
		backlog.abortAfter(receipt)
		return nil, nil, err
	}
	if len(result.Data) == 0 {
		return nil, nil, nil
	}
	return []any{result}, []xreflect.Type{nil}, nil
}

// runCell runs one statement at a time, so that the first error ends the cell.
func (kernel *Kernel) runCell(code string) (Data, error) {
	kernel.dropPendingWork()
	compiler := kernel.ir.Comp
	compiler.Options &^= base.OptShowPrompt | base.OptTrapPanic
	compiler.Filepath, compiler.Line = cell.SourceName, 0
	nodes := compiler.ParseBytes([]byte(code))
	for _, path := range cell.Imports(nodes) {
		if _, ok := imports.Packages[path]; !ok {
			return Data{}, cell.MissingImport(path, extraPackages)
		}
	}
	var last result
	for _, step := range cell.Steps(nodes) {
		restore := kernel.remember(step.Assigns)
		err := guard(func() error {
			kernel.provideContext()
			last = kernel.run(step)
			return errors.Join(session.Context().Err(), kernel.uncheckedError(step, last))
		})
		if err != nil {
			restore()
			return Data{}, cell.AtLine(compiler.Fileset.Position(step.Nodes[0].Pos()).Line, err)
		}
	}
	return kernel.show(last)
}

// result holds the values of an expression, and their types in the interpreter.
type result struct {
	values []any
	types  []xreflect.Type
}

func (kernel *Kernel) run(step cell.Step) result {
	values, types := kernel.ir.RunExpr(kernel.ir.CompileAst(ast2.AnyToAst(step.Nodes, cell.SourceName)))
	if !step.Shows {
		return result{}
	}
	r := result{types: types}
	for _, value := range values {
		r.values = append(r.values, basereflect.ValueInterface(value))
	}
	return r
}

// uncheckedError returns the error that a step produced and the cell does not look at.
func (kernel *Kernel) uncheckedError(step cell.Step, r result) error {
	var last any
	if step.Unread != "" {
		last = basereflect.ValueInterface(kernel.ir.ValueOf(step.Unread))
	} else if len(r.values) > 0 {
		last = r.values[len(r.values)-1]
	}
	err, _ := last.(error)
	return err
}

// show renders a cell's result, leaving out the nil error that follows most values.
func (kernel *Kernel) show(r result) (Data, error) {
	values := slices.DeleteFunc(slices.Clone(r.values), func(value any) bool { return value == nil })
	if len(values) != 1 {
		return Data{Data: cell.Plain(values...)}, nil
	}
	value, typ := values[0], r.types[slices.IndexFunc(r.values, func(value any) bool { return value != nil })]
	rendered, err := cell.Render(value)
	switch {
	case rendered != nil || err != nil:
		return Data{Data: rendered}, err
	case kernel.canAutoRender(value, nil): // a compiled type: converting it would panic
		return kernel.autoRender("", value, nil), nil
	case kernel.canAutoRender(value, typ): // a type declared in a cell
		return kernel.autoRender("", value, typ), nil
	}
	return Data{Data: cell.Plain(value)}, nil
}

// guard turns a panic, which is how the interpreter reports everything, into an error.
func guard(run func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	return run()
}
