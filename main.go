// Command tfsecrets gets secrets to where Terraform needs them: sops files into
// Helm releases, and placeholders into Google Secret Manager.
package main

import (
	"context"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/getsops/sops/v3/logging"

	"tfsecrets/internal/cli"
	"tfsecrets/internal/proc"
)

func main() {
	ctx, _ := signal.NotifyContext(context.Background(), proc.Heeded(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)...)
	// A closed pipe must not end the program before it has removed its plan files.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	// Libraries and the helpers that they start log secrets and prompt, so only cli gets the streams.
	streams := cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	if null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0); err == nil {
		os.Stdin, os.Stdout, os.Stderr = null, null, null
	}
	log.SetOutput(io.Discard)
	for _, logger := range logging.Loggers {
		logger.SetOutput(io.Discard)
	}

	os.Exit(cli.Run(ctx, os.Args[1:], streams))
}
