package main

import (
	"errors"

	"github.com/spf13/cobra"

	"countersign/internal/app"
	"countersign/internal/demo"
	"countersign/models"
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "demo", Short: "Try it on localhost, with invented people, loan files and an example agent", Args: cobra.NoArgs,
	}
	listen := cmd.Flags().String("listen", app.DefaultListen, "the loopback `HOST:PORT` to listen on")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cmd.PrintErrln("Preparing the loan files…")
		folder := models.DefaultFolder()
		app.LimitMemory(cmd.Context(), folder)
		d, err := demo.Start(cmd.Context(), *listen, folder)
		if err != nil {
			return err
		}
		if err = d.Introduce(cmd.OutOrStdout()); err == nil {
			defer pullInBackground(cmd.Context(), cmd.ErrOrStderr(), folder)()
			select {
			case <-cmd.Context().Done():
			case err = <-d.Failed():
			}
		}
		return errors.Join(err, d.Stop())
	}
	return cmd
}
