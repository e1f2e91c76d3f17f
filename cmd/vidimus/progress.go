package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progressBar draws on standard error, if that is a terminal. It is safe for concurrent use.
type progressBar struct{ bar *progressbar.ProgressBar }

func newProgressBar(label string) progressBar {
	return progressBar{progressbar.NewOptions64(1,
		progressbar.OptionSetDescription(label),
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish(),
	)}
}

// A bar that cannot be drawn is no reason to stop the work, so its errors are dropped.

func (p progressBar) show(done, total int64) {
	if total > 0 {
		p.bar.ChangeMax64(total)
		_ = p.bar.Set64(done)
	}
}

// clear makes room for a line of text; the next show draws the bar again.
func (p progressBar) clear() { _ = p.bar.Clear() }

func (p progressBar) finish() { _ = p.bar.Finish() }
