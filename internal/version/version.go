// Package version names this release, for the command, reports and saved models.
package version

// String returns the release number.
func String() string { return "0.1.0" }
