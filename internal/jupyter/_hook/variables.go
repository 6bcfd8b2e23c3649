package main

import (
	"context"
	"reflect"

	"github.com/cosmos72/gomacro/base"
	basereflect "github.com/cosmos72/gomacro/base/reflect"
	"github.com/cosmos72/gomacro/fast"
	"github.com/cosmos72/gomacro/xreflect"

	"github.com/nmfkit/nmfkit/internal/jupyter/cell"
)

// remember returns a function that puts the named variables back as they are
// now, so that a failed or interrupted fit does not replace the last good one.
func (kernel *Kernel) remember(names []string) (restore func()) {
	ir := kernel.ir
	types, values := make([]xreflect.Type, len(names)), make([]any, len(names))
	for i, name := range names {
		if bind := ir.Comp.Binds[name]; isVariable(bind) {
			types[i], values[i] = bind.Type, basereflect.ValueInterface(ir.ValueOf(name))
		}
	}
	return func() {
		kernel.dropPendingWork()
		for i, name := range names {
			if types[i] != nil {
				ir.DeclVar(name, types[i], values[i])
			} else if isVariable(ir.Comp.Binds[name]) {
				delete(ir.Comp.Binds, name)
			}
		}
	}
}

// provideContext points ctx at the session's context, unless the notebook has
// given it a meaning of its own. The habitual context.Background() is none.
func (kernel *Kernel) provideContext() {
	ir := kernel.ir
	if ir.Comp.Binds["ctx"] == nil {
		ir.DeclVar("ctx", ir.TypeOf((*context.Context)(nil)).Elem(), nil)
	}
	variable := ir.ValueOf("ctx")
	if !isVariable(ir.Comp.Binds["ctx"]) || variable.Type() != reflect.TypeFor[context.Context]() {
		return
	}
	if current, _ := variable.Interface().(context.Context); cell.Replaceable(current) {
		variable.Set(xreflect.ValueOf(session.Context()))
	}
}

// dropPendingWork forgets half-compiled code, and an interrupt that no statement was left to receive.
func (kernel *Kernel) dropPendingWork() {
	kernel.ir.Comp.Code.Clear()
	kernel.ir.PrepareEnv().Run.Signals.Async = base.SigNone
}

func isVariable(bind *fast.Bind) bool {
	return bind != nil && (bind.Desc.Class() == fast.VarBind || bind.Desc.Class() == fast.IntBind)
}
