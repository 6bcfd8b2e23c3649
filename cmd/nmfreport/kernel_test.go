package main

import "testing"

// A whole install is slow and needs the module proxy, so .ci/notebooks tests that.
func TestKernelCommandShortOfBuilding(t *testing.T) {
	t.Setenv("JUPYTER_DATA_DIR", t.TempDir())
	wantAll(t, mustRun(t, "kernel uninstall").stdout, "No kernel is installed")
	for line, status := range map[string]int{
		"kernel":                         statusUsage,
		"kernel remove":                  statusUsage,
		"kernel install extra":           statusUsage,
		"kernel install --source absent": statusFailed,
	} {
		if r := try(t.Context(), line, ""); r.status != status {
			t.Errorf("nmfreport %s: status %d, want %d\n%s", line, r.status, status, r.stderr)
		}
	}
}
