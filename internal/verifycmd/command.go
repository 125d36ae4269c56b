// Package verifycmd is the command line of the verifier, for both `countersign
// verify` and countersign-verify. It imports no database and no server.
package verifycmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"countersign/evidence/visible"
	"countersign/verify"
)

const exitUsage = 2

var exitCodes = map[verify.Verdict]int{verify.Verified: 0, verify.Failed: 1, verify.Untrusted: 3}

const help = `Checks bundles offline. A BUNDLE is a .csb file, a zip archive of them, or a
folder that holds either. Get the log key or the trust file by another route than
the bundles.

Exit codes:
  0  every bundle is verified
  1  a bundle failed, or is damaged
  2  wrong usage, or a file that cannot be read or written
  3  the bundles are intact, but no key was given`

type options struct {
	key, trust, report, extract string
	json                        bool
}

// New returns the command under a name. It ends by calling exit with its code.
func New(name string, exit func(code int)) *cobra.Command {
	var o options
	cmd := &cobra.Command{Use: name + " BUNDLE...", Short: "Check bundles offline", Long: help}
	flags := cmd.Flags()
	flags.StringVar(&o.key, "key", "", "the `LOG_KEY`, or a file that holds it")
	flags.StringVar(&o.trust, "trust", "", "a trust `FILE`: the log key, and what else to demand")
	flags.StringVar(&o.report, "report", "", "write a report to print or read into this HTML `FILE`")
	flags.StringVar(&o.extract, "extract", "", "write the documents of verified bundles into this `FOLDER`")
	flags.BoolVar(&o.json, "json", false, "print a line of JSON for each bundle")

	refuse := func(cmd *cobra.Command, err error) error {
		cmd.PrintErrf("%s: %s\n", cmd.CommandPath(), visible.Line(err.Error()))
		exit(exitUsage)
		return nil
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return refuse(cmd, fmt.Errorf("%w; see --help", err)) })
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			return refuse(cmd, errors.New("name a bundle, an archive or a folder; see --help"))
		}
		// An unset shell variable must not quietly drop what was to be demanded.
		for _, flag := range []string{"key", "trust"} {
			if flags.Changed(flag) && flags.Lookup(flag).Value.String() == "" {
				return refuse(cmd, fmt.Errorf("--%s is empty", flag))
			}
		}
		code, err := o.run(paths, cmd.OutOrStdout())
		if err != nil {
			return refuse(cmd, err)
		}
		exit(code)
		return nil
	}
	return cmd
}
