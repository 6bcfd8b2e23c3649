// Command bench times nmfkit beside scikit-learn, RcppML and gensim on a folder
// of matrices and corpora, and prints Markdown tables. See docs/performance.md.
//
//	go run ./bench [flags] DIR
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"

	"github.com/nmfkit/nmfkit/internal/simd"
)

func main() {
	log.SetFlags(0)
	var names []string
	for _, s := range suites {
		names = append(names, s.name)
	}
	only := flag.String("suites", "frobenius", "comma-separated, or all: "+strings.Join(names, ", "))
	inputs := flag.String("inputs", "*", "pattern for the files to use")
	peers := flag.String("peers", "", "conda environment with the peers (default: one that micromamba makes in the user's cache)")
	without := flag.String("without", "", "leave out the peers whose names contain this, such as \"10 passes\"")
	task := flag.String("task", "", "run one of nmfkit's tasks, given as JSON (used by bench itself)")
	zipf := flag.Int("zipf", 0, "write this many documents of 100 terms each to DIR/zipf.mtx and, as dated texts, to DIR/zipf.csv, and exit")
	features := flag.Int("features", 0, "time each feature on generated input of this size, a fiftieth and ten times it, and exit; -inputs picks features")
	shape := flag.String("shape", "tall", "of the input for -features: tall, wide or dense")
	command := flag.Bool("command", true, "with -features, time the command as well as the library")
	profile := flag.String("profile", "", "with -features, write a CPU profile to this file")
	flag.Parse()
	var err error
	switch {
	case *task != "":
		err = runOwnTask(*task)
	case *features > 0:
		err = profiled(*profile, func() error { return timeFeatures(*features, *shape, *inputs, *command) })
	case flag.NArg() != 1:
		flag.Usage()
		os.Exit(2)
	case *zipf > 0:
		corpus := zipfCorpus{documents: *zipf, terms: 100_000, topics: 50, length: 100}
		err = errors.Join(writeFile(filepath.Join(flag.Arg(0), "zipf.mtx"), corpus.writeMarket), writeFile(filepath.Join(flag.Arg(0), "zipf.csv"), corpus.writeTexts))
	default:
		if *only != "all" {
			names = strings.Split(*only, ",")
		}
		err = compare(filepath.Join(flag.Arg(0), *inputs), *peers, *without, names)
	}
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func profiled(path string, work func() error) error {
	if path == "" {
		return work()
	}
	return writeFile(path, func(out io.Writer) error {
		if err := pprof.StartCPUProfile(out); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
		return work()
	})
}

func compare(pattern, peers, without string, names []string) error {
	files, err := filepath.Glob(pattern)
	if err != nil {
		return err
	}
	b, err := newBench(peers)
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	fmt.Printf("%s/%s, %d cores, %s kernels, %s\n", runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), simd.InstructionSet(), runtime.Version())
	for _, name := range names {
		at := slices.IndexFunc(suites, func(s suite) bool { return s.name == name })
		if at < 0 {
			return fmt.Errorf("there is no suite %q: see -help", name)
		}
		s := suites[at]
		s.peers = slices.DeleteFunc(s.peers, func(peer string) bool { return without != "" && strings.Contains(peer, without) })
		if err := b.runSuite(s, files); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
