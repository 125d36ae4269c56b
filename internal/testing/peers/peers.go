//go:build unix

// Package peers times a reader of files beside other people's programs.
package peers

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// Files are the names of what each side reads.
type Files []string

// Matching returns the files that match the pattern in an environment variable, or else the usual one.
func Matching(b *testing.B, variable, usual string) Files {
	names, _ := filepath.Glob(cmp.Or(os.Getenv(variable), usual))
	if len(names) == 0 {
		b.Fatal("no file matches $", variable)
	}
	return names
}

// Ours times a function on each file.
func (f Files) Ours(b *testing.B, read func(name string, data []byte) error) {
	measure(b, "countersign", f, func(name string) error {
		data, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		return read(name, data)
	})
}

// Program times a program that is run for each file.
func (f Files) Program(b *testing.B, program string, arguments func(name string) []string) {
	measure(b, program, f, func(name string) error { return exec.Command(program, arguments(name)...).Run() })
}

// Python times a script that takes all of the files, if $PYTHON names an interpreter that has its library.
func (f Files) Python(b *testing.B, library, script string) {
	if python := os.Getenv("PYTHON"); python != "" {
		measure(b, library, []string{script}, func(script string) error {
			return exec.Command(python, append([]string{"-c", script}, f...)...).Run()
		})
	}
}

func measure(b *testing.B, side string, jobs []string, do func(string) error) {
	b.Run(side, func(b *testing.B) {
		before := processorTime()
		for b.Loop() {
			for _, job := range jobs {
				if err := do(job); err != nil {
					b.Fatal(err)
				}
			}
		}
		b.ReportMetric((processorTime()-before).Seconds()/float64(b.N), "cpu-s/op")
	})
}

func processorTime() (spent time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage)
		spent += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return spent
}
