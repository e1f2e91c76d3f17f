package main

import (
	"log/slog"
	"os"

	"golang.org/x/term"
)

// logFlags are embedded by the commands that keep running.
type logFlags struct {
	LogLevel  slog.Level `group:"Logging" default:"info" placeholder:"LEVEL" help:"debug, info (one line a request), warn or error."`
	LogFormat string     `group:"Logging" default:"auto" enum:"auto,json,text" placeholder:"FORMAT" help:"json or text. By default text on a terminal, and otherwise json."`
}

// logger returns the log on standard error, and makes it the default for the libraries too.
func (f logFlags) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: f.LogLevel}
	var handler slog.Handler = slog.NewJSONHandler(os.Stderr, options)
	if f.LogFormat == "text" || f.LogFormat == "auto" && term.IsTerminal(int(os.Stderr.Fd())) {
		handler = slog.NewTextHandler(os.Stderr, options)
	}
	slog.SetDefault(slog.New(handler))
	return slog.Default()
}
