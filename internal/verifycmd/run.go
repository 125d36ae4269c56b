package verifycmd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"countersign/evidence/bundle"
	"countersign/verify"
	"countersign/verify/report"
)

// An outcome is what is kept of a bundle once it has been checked.
type outcome struct {
	verdict verify.Verdict
	printed []byte
	section report.Section
	err     error
}

// A task is a bundle being checked. The last one of a file closes it.
type task struct {
	done   chan outcome
	closes io.Closer
}

func (o options) run(paths []string, out io.Writer) (code int, err error) {
	trust, err := o.loadTrust()
	if err != nil {
		return 0, err
	}
	files, err := findFiles(paths)
	if err != nil {
		return 0, err
	}
	tasks := make(chan task, 64)
	go o.start(files, trust, tasks)

	tally := verify.Tally{}
	var sections []report.Section
	for t := range tasks {
		result := <-t.done
		if t.closes != nil {
			_ = t.closes.Close() // it was only read
		}
		_, writeErr := out.Write(result.printed)
		err = errors.Join(err, result.err, writeErr)
		tally[result.verdict]++
		if result.section.HTML != "" {
			sections = append(sections, result.section)
		}
	}
	if !o.json {
		err = errors.Join(err, o.printTotals(out, tally))
	}
	if o.report != "" {
		err = errors.Join(err, writeReport(o.report, sections))
	}
	return exitCodes[tally.Worst()], err
}

// start checks bundles on every core, and queues them in the order of the files.
func (o options) start(files []string, trust verify.Trust, tasks chan<- task) {
	defer close(tasks)
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	for _, path := range files {
		members, file, err := openMembers(path)
		if err != nil {
			t := task{done: make(chan outcome, 1)}
			t.done <- outcome{err: err}
			tasks <- t
		}
		for i, member := range members {
			t := task{done: make(chan outcome, 1)}
			if i == len(members)-1 {
				t.closes = file
			}
			cores <- struct{}{}
			go func() {
				t.done <- o.check(member, trust)
				<-cores
			}()
			tasks <- t
		}
	}
}

func (o options) check(member bundle.Member, trust verify.Trust) outcome {
	r := verify.Member(member, trust)
	result := outcome{verdict: r.Verdict}
	if o.json {
		result.printed, result.err = asJSON(member.Name, r)
	} else {
		result.printed = asText(member.Name, r)
	}
	if o.report != "" && result.err == nil {
		result.section, result.err = report.Render(member.Name, r)
	}
	if o.extract != "" && r.Verdict == verify.Verified {
		if err := extract(o.extract, r); err != nil {
			result.err = fmt.Errorf("extracting %s: %w", member.Name, err)
		}
	}
	return result
}

func writeReport(path string, sections []report.Section) error {
	var page bytes.Buffer
	if err := report.Page(&page, sections); err != nil {
		return err
	}
	return os.WriteFile(path, page.Bytes(), 0o600)
}
