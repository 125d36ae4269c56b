// Appends measures durable, provable appends side by side with Tessera, and ends
// with one line of JSON that has the ratios.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"

	"countersign/bench/load"
)

var (
	ourProgram  = flag.String("countersign", "bin/countersign", "the countersign program")
	peerProgram = flag.String("peer", "bin/bench/peer", "the Tessera server")
	scratch     = flag.String("dir", ".", "where the logs go; it must be on a real disk")
	duration    = flag.Duration("duration", 3*time.Second, "of each run")
	rounds      = flag.Int("rounds", 5, "runs of each side, whose medians are compared")
	only        = flag.String("only", "", "the one row to measure, such as ratio_64_unproven")
)

// A contest is one row of the table.
type contest struct {
	name     string
	clients  int
	provable bool // whether the peer waits for a checkpoint; ours always does
	target   float64

	tuning     tuning
	ours, peer []load.Result
}

func main() {
	flag.Parse()
	contests := []*contest{
		{name: "ratio_1", clients: 1, provable: true, target: 100},
		{name: "ratio_64", clients: 64, provable: true, target: 15},
		{name: "ratio_512", clients: 512, provable: true, target: 2},
		{name: "ratio_64_unproven", clients: 64, target: 2},
	}
	contests = slices.DeleteFunc(contests, func(c *contest) bool { return *only != "" && c.name != *only })
	if len(contests) == 0 {
		log.Fatalf("no row is named %s", *only)
	}
	if err := run(contests); err != nil {
		log.Fatal(err)
	}
	report(contests)
}

// run interleaves the sides, so that a busy moment hurts both.
func run(contests []*contest) (err error) {
	for _, c := range contests {
		fmt.Fprintf(os.Stderr, "tuning the peer for %s\n", c.name)
		if c.tuning, err = tune(c.clients, c.provable); err != nil {
			return err
		}
	}
	for round := range *rounds {
		fmt.Fprintf(os.Stderr, "round %d of %d\n", round+1, *rounds)
		for _, c := range contests {
			ours, err := measureOurs(c.clients, *duration)
			if err != nil {
				return err
			}
			peer, err := measurePeer(c.clients, c.provable, c.tuning, *duration)
			if err != nil {
				return err
			}
			c.ours, c.peer = append(c.ours, ours), append(c.peer, peer)
		}
	}
	return nil
}

func report(contests []*contest) {
	fmt.Printf("Durable appends of 1 KB a second, on %d cores that the clients share; medians of %d runs of %s\n\n",
		runtime.NumCPU(), *rounds, *duration)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "clients\tTessera replies with\tbatch, age\tTessera\tp99\tCountersign\tp99\tratio\ttarget\t")
	line := ""
	for _, c := range contests {
		ours, peer := load.Median(c.ours), load.Median(c.peer)
		reply, verdict, ratio := "an index", "met", ours.Rate/peer.Rate
		if c.provable {
			reply = "a checkpoint"
		}
		if ratio < c.target || c.clients == 512 && ours.P99 >= peer.P99 {
			verdict = "MISSED"
		}
		fmt.Fprintf(table, "%d\t%s\t%d, %s\t%.0f\t%s\t%.0f\t%s\t%.2f\t%g\t%s\n",
			c.clients, reply, c.tuning.batch, c.tuning.age,
			peer.Rate, peer.P99.Round(100*time.Microsecond), ours.Rate,
			ours.P99.Round(100*time.Microsecond), ratio, c.target, verdict)
		line += fmt.Sprintf(", %q: %.2f", c.name, ratio)
	}
	_ = table.Flush()
	fmt.Printf("\n{%s}\n", line[2:])
}
