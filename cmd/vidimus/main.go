// Command vidimus turns the facts of an event into a signed archival PDF.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"vidimus/signing/identity"
)

const (
	exitFailed = 1
	exitUsage  = 2
	// exitPIN tells a supervisor not to restart. It cannot be 2, with which the Go runtime ends a crash.
	exitPIN = 78
)

// commands lists every command. Each has its own file and a Run method, which may take a context.Context.
type commands struct {
	Serve      serveCommand      `cmd:"" help:"Run the HTTP service."`
	Worker     workerCommand     `cmd:"" help:"Draw and seal documents for the fronts on a Redis."`
	Render     renderCommand     `cmd:"" help:"Make sealed PDFs from documents, with no server."`
	Seal       sealCommand       `cmd:"" help:"Seal your own PDFs, with evidence pages after theirs."`
	Client     clientCommand     `cmd:"" help:"Manage the applications that may request evidence."`
	Verify     verifyCommand     `cmd:"" help:"Check sealed PDFs and exports, offline."`
	Extend     extendCommand     `cmd:"" help:"Add fresh validation data and a new timestamp to sealed PDFs."`
	Keygen     keygenCommand     `cmd:"" help:"Make or renew the self-issued signing identity."`
	CSR        csrCommand        `cmd:"" name:"csr" help:"Print a certificate request for a key."`
	Root       rootCommand       `cmd:"" help:"Manage the roots whose seals this installation accepts from workers."`
	Backup     backupCommand     `cmd:"" help:"Copy a data folder, identity included."`
	Reapply    reapplyCommand    `cmd:"" help:"After a restore, repeat the erasures and holds that the log tells of."`
	Audit      auditCommand      `cmd:"" help:"Check every stored PDF against its digest, every charge against its evidence, and every ledger."`
	Migrate    migrateCommand    `cmd:"" help:"Move the record from SQLite to PostgreSQL, or the PDFs to a bucket."`
	Completion completionCommand `cmd:"" help:"Print the line that turns on completion in a shell."`
	Version    versionCommand    `cmd:"" help:"Print the version."`
}

// usageError is a wrong use of a command that the flag parser cannot see.
type usageError struct{ error }

func main() {
	setMemoryDefaults()
	os.Exit(run())
}

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for an orderly stop; a second one ends the process at once.
	context.AfterFunc(ctx, stop)

	parser := newParser(ctx, &commands{})
	kongplete.Complete(parser)
	command, err := parser.Parse(os.Args[1:])
	if err != nil {
		err = usageError{err}
	} else {
		err = command.Run()
	}
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "vidimus:", err)
	if errors.As(err, &usageError{}) {
		fmt.Fprintln(os.Stderr, "Run 'vidimus --help' for the commands, or 'vidimus COMMAND --help' for flags and examples.")
		return exitUsage
	}
	if errors.Is(err, identity.ErrPIN) {
		return exitPIN
	}
	return exitFailed
}

func newParser(ctx context.Context, into *commands) *kong.Kong {
	return kong.Must(into,
		kong.Name("vidimus"),
		kong.Description("Turns the facts of an event into a signed archival PDF."),
		kong.DefaultEnvars("VIDIMUS"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
}
