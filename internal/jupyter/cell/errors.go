package cell

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// MissingImport explains how to add a package to a kernel that was installed with the given extras.
func MissingImport(path string, extras []string) error {
	command := "nmfreport kernel install"
	for _, extra := range append(slices.Clone(extras), path) {
		if strings.Contains(extra, " ") {
			extra = `"` + extra + `"`
		}
		command += " --with " + extra
	}
	return fmt.Errorf("package %q is not compiled into this kernel: run `%s`, then restart the kernel", path, command)
}

// SourceName is the file name under which the interpreter reports positions in a cell.
const SourceName = "cell"

// rewordings replace the interpreter's messages for two common slips.
var rewordings = []struct {
	pattern *regexp.Regexp
	message string
}{
	{regexp.MustCompile(`not a type: (\S+) <\*ast\.SelectorExpr>`), "undefined: $1"},
	{
		regexp.MustCompile(`reflect\.Value\.Convert: value of type reflect\.Value cannot be converted to type (\S+)`),
		"the interpreter cannot make a $1 of a literal: use one of that type's named constants",
	},
}

// AtLine words the error of a statement, and gives its line unless the interpreter has.
func AtLine(line int, err error) error {
	message := err.Error()
	for _, r := range rewordings {
		message = r.pattern.ReplaceAllString(message, r.message)
	}
	if strings.HasPrefix(message, SourceName+":") {
		return errors.New(message)
	}
	return fmt.Errorf("%s:%d: %s", SourceName, line, message)
}
