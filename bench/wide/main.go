// Wide measures everything but the race with Tessera, and prints each figure
// beside its target. Run it from the root of the repository. Its parts drive the
// service with the helpers that tests use, so -test.run picks among them.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/pprof"
	"testing"
	"time"

	. "countersign/internal/testing/apptest"
)

var (
	program  = flag.String("countersign", "bin/countersign", "the countersign program")
	scratch  = flag.String("dir", "bin/bench", "where the logs go; it must be on a real disk")
	duration = flag.Duration("duration", 2*time.Second, "of each run under load")
	rounds   = flag.Int("rounds", 3, "runs of each side, whose medians are compared")
	records  = flag.Int("records", 1_000_000,
		"in the large log, which has a case for each 100 and takes 1.7 KB of disk for each")
	pdfs     = flag.String("pdfs", "", "a `pattern` of PDFs to use as the mortgage file")
	cases    = flag.Int("cases", 100_000, "in the large book of the parts search and reports")
	profiles = flag.String("profiles", "",
		"a `folder` for each part's CPU profile; the service then stays in this process")
)

func main() {
	testing.Init()
	flag.Parse()
	dir, err := filepath.Abs(*scratch)
	if err == nil {
		err = os.Setenv("TMPDIR", dir)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("On %d cores that the clients share; medians of %d runs\n", runtime.NumCPU(), *rounds)
	testing.Main(regexp.MatchString, []testing.InternalTest{
		part("verify", verifyOneApproval), part("receipts", fromTheStore), part("loan", wholeLoan),
		part("postgres", appendsOnPostgres), part("scale", largeLog), part("search", manyCases),
		part("reports", manyTrials),
		part("inputs", largeInputs), part("mortgage", mortgageFile), part("features", featuresAtTwoSizes),
		part("gateway", throughGateway),
		part("waiting", waitingAgents), part("neighbours", neighbours),
	}, nil, nil)
}

func part(name string, measure func(*testing.T)) testing.InternalTest {
	return testing.InternalTest{Name: name, F: func(t *testing.T) {
		fmt.Printf("\n== %s\n", name)
		defer func() {
			if t.Skipped() {
				fmt.Println("NOT RUN: -test.v says what to install")
			}
		}()
		if *profiles != "" {
			file := Must(os.Create(filepath.Join(*profiles, name+".pprof")))(t)
			Check(t, pprof.StartCPUProfile(file))
			defer file.Close()
			defer pprof.StopCPUProfile()
		}
		measure(t)
	}}
}
