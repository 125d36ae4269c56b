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
folder that holds either. An archive is also held to its register, and a sample to
its logged draw. Get the log key or the trust file by another route than the bundles.

Exit codes:
  0  every bundle is verified
  1  a bundle failed or is damaged, or an archive lacks one of its cases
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

	refuse := func(err error) {
		cmd.PrintErrf("%s: %s\n", cmd.CommandPath(), visible.Line(err.Error()))
		exit(exitUsage)
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		refuse(fmt.Errorf("%w; see --help", err))
		return nil
	})
	cmd.Run = func(_ *cobra.Command, paths []string) {
		if err := checkUsage(cmd, paths); err != nil {
			refuse(err)
		} else if code, err := o.run(paths, cmd.OutOrStdout()); err != nil {
			refuse(err)
		} else {
			exit(code)
		}
	}
	return cmd
}

func checkUsage(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return errors.New("name a bundle, an archive or a folder; see --help")
	}
	// An unset shell variable must not quietly drop what was to be demanded.
	for _, name := range []string{"key", "trust"} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	// `--report *.csb` takes the first bundle for the report's name.
	if path := cmd.Flag("report").Value.String(); holdsBundles(path) {
		return fmt.Errorf("--report would overwrite %s: name an .html file", path)
	}
	return nil
}
