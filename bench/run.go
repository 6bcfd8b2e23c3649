package main

import (
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

//go:embed peers/*.py peers/*.R
var peerScripts embed.FS

// task is one tool's work on one case. Each runs in a process of its own, so that peak memory is its own.
type task struct {
	Suite string `json:"suite"`
	Tool  string `json:"tool"`
	File  string `json:"file"`
	K     int    `json:"k"`
	// OwnScore is nmfkit's, for a peer that runs until it has as good a one.
	OwnScore float64 `json:"own_score"`
}

// result is the line of JSON that a task prints.
type result struct {
	Seconds float64 `json:"seconds"`
	Score   float64 `json:"score"`
	PeakMB  float64 `json:"peak_mb"`
}

type bench struct{ scratch, peers, self string }

func newBench(peers string) (b *bench, err error) {
	b = &bench{peers: peers}
	if peers == "" {
		if b.peers, err = installPeers(); err != nil {
			return nil, err
		}
	}
	if b.self, err = os.Executable(); err != nil {
		return nil, err
	}
	if b.scratch, err = os.MkdirTemp("", "nmfkit-bench"); err != nil {
		return nil, err
	}
	return b, os.CopyFS(b.scratch, peerScripts)
}

func installPeers() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	env := filepath.Join(cache, "nmfkit", "peers")
	if _, err := os.Stat(filepath.Join(env, "bin", "Rscript")); err == nil {
		return env, nil
	}
	install := exec.Command("micromamba", "create", "-y", "-q", "-p", env, "-c", "conda-forge", "python=3.12", "scikit-learn", "pandas", "gensim", "r-rcppml", "r-jsonlite")
	install.Stdout, install.Stderr = os.Stderr, os.Stderr
	if err := install.Run(); err != nil {
		return "", fmt.Errorf("installing the peers: %w (install micromamba, or pass -peers)", err)
	}
	return env, nil
}

// run returns the fastest of up to five runs. A whole job is timed from outside, start-up included.
func (b *bench) run(t task) (r result, err error) {
	if t.Suite != "job" {
		return b.runProcess(t)
	}
	seconds, err := fastest(func() (err error) {
		r, err = b.runProcess(t)
		return err
	})
	r.Seconds = seconds
	return r, err
}

// fastest is the rule that the peers' scripts follow too: five runs, or fewer once they have taken five seconds.
func fastest(work func() error) (seconds float64, err error) {
	var times []float64
	for began := time.Now(); len(times) < 5 && time.Since(began) < 5*time.Second; {
		start := time.Now()
		if err := work(); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start).Seconds())
	}
	return slices.Min(times), nil
}

func (b *bench) runProcess(t task) (r result, err error) {
	request, err := json.Marshal(t)
	if err != nil {
		return r, err
	}
	command := []string{filepath.Join(b.peers, "bin", "python"), filepath.Join(b.scratch, "peers", "peers.py")}
	if strings.HasPrefix(t.Tool, "nmfkit") {
		command = []string{b.self, "-task"}
	} else if t.Tool == "RcppML" {
		command = []string{filepath.Join(b.peers, "bin", "Rscript"), filepath.Join(b.scratch, "peers", "rcppml.R")}
	}
	process := exec.Command(command[0], command[1], string(request))
	// These would keep OpenBLAS from its best kernels.
	process.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "OPENBLAS_CORETYPE=") || strings.HasPrefix(v, "OPENBLAS_L2_SIZE=")
	})
	process.Stderr = os.Stderr
	out, err := process.Output()
	if err != nil {
		return r, err
	}
	return r, json.Unmarshal(out, &r)
}
