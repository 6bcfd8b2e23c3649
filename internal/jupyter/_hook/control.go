package main

import (
	"log"
	"os"
	"os/signal"

	"github.com/cosmos72/gomacro/fast"
	"github.com/cosmos72/gomacro/imports"

	"github.com/nmfkit/nmfkit/internal/jupyter/cell"
)

var (
	session cell.Session
	backlog shellBacklog
)

// serveControl answers the control socket, also while a cell runs, and
// receives interrupts: a signal on Unix, a message on Windows.
func serveControl(ir *fast.Interp, sockets SocketGroup) {
	interrupt := func() { session.Interrupt(func() { ir.Interrupt(os.Interrupt) }) }
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt)
	go func() {
		for range signals {
			interrupt()
		}
	}()

	sockets.ShellSocket = sockets.ControlSocket // where Reply sends
	for {
		wire, err := sockets.ControlSocket.Socket.Recv()
		if err != nil { // a client has left
			log.Println(err)
			continue
		}
		msg, identities, err := WireMsgToComposedMsg(wire.Frames, sockets.Key)
		if err != nil {
			log.Println(err)
			continue
		}
		receipt := msgReceipt{msg, identities, sockets}
		switch msg.Header.MsgType {
		case "interrupt_request":
			interrupt()
			reply(receipt, "interrupt_reply", map[string]any{"status": "ok"})
		case "kernel_info_request", "shutdown_request": // neither uses the interpreter
			new(Kernel).handleShellMsg(receipt)
		}
	}
}

// shellBacklog aborts the cells that were waiting when one failed, as Jupyter
// expects: "Run All" then ends at the first error or interrupt.
type shellBacklog struct {
	waiting  func() int // counts the requests received and not yet handled
	doomed   int        // how many of them came before the last failure
	aborting bool       // whether the request being handled is one of those
}

// advance is called for each request on the shell socket.
func (b *shellBacklog) advance(waiting func() int) {
	b.waiting, b.aborting, b.doomed = waiting, b.doomed > 0, max(b.doomed-1, 0)
}

func (b *shellBacklog) abortAfter(failed msgReceipt) {
	if request, _ := failed.Msg.Content.(map[string]any); request["stop_on_error"] != false {
		b.doomed = b.waiting()
	}
}

// executeOrAbort takes the place of handleExecuteRequest.
func (kernel *Kernel) executeOrAbort(receipt msgReceipt) error {
	if backlog.aborting {
		reply(receipt, "execute_reply", map[string]any{"status": "aborted"})
		return nil
	}
	return kernel.handleExecuteRequest(receipt)
}

// replyWithNothing answers the requests that gophernotes ignores, for which a client would wait.
func replyWithNothing(receipt msgReceipt) {
	switch receipt.Msg.Header.MsgType {
	case "history_request":
		reply(receipt, "history_reply", map[string]any{"status": "ok", "history": []string{}})
	case "comm_info_request":
		reply(receipt, "comm_info_reply", map[string]any{"status": "ok", "comms": map[string]any{}})
	case "inspect_request":
		reply(receipt, "inspect_reply", map[string]any{"status": "ok", "found": false, "data": map[string]any{}, "metadata": map[string]any{}})
	}
}

func reply(receipt msgReceipt, kind string, content map[string]any) {
	if err := receipt.Reply(kind, content); err != nil {
		log.Println(err)
	}
}

// exitIfChecking lets the installer try a new kernel before it replaces the old one.
func exitIfChecking(argument string, ir *fast.Interp) {
	if argument != cell.CheckArgument {
		return
	}
	for path, bindings := range boundPackages {
		ir.ImportPackage(fast.PackageName(bindings.Name), path)
	}
	os.Exit(0)
}

func init() {
	imports.Packages.Merge(boundPackages)
}
