module github.com/nmfkit/nmfkit

go 1.26.0

require (
	golang.org/x/text v0.44.0
	gonum.org/v1/gonum v0.17.0
)

require golang.org/x/sys v0.50.0

require (
	github.com/go-gota/gota v0.12.0
	golang.org/x/net v0.0.0-20210423184538-5f58ad60dda6 // indirect
)
