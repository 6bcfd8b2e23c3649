// The kernel's go.mod. It pins what gophernotes needs; the installer adds the
// library, whose own go.mod and go.sum supply the rest. The module's path lies
// inside the library's so that the hook may import internal packages.
module github.com/nmfkit/nmfkit/internal/jupyter/kernel

go 1.26.0

require (
	github.com/cosmos72/gomacro v0.0.0-20231101204900-3dc08f5f8fea
	github.com/go-zeromq/zmq4 v0.17.0
	github.com/gofrs/uuid v4.2.0+incompatible
	github.com/gopherdata/gophernotes v0.7.5
	golang.org/x/tools v0.46.0
)
