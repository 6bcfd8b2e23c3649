module github.com/nmfkit/nmfkit

go 1.26.0
