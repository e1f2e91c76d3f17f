package rig

import (
	"context"
	"fmt"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Rendered is a run of `vidimus render` on a folder.
type Rendered struct {
	Finished
	Dir  string // holds all of it
	PDFs []string
	CA   string
}

// RenderFiles renders so many variations of the usual document, with one command.
func (r *Rig) RenderFiles(ctx context.Context, cores Cores, count int) (rendered Rendered, err error) {
	if rendered.Dir, err = r.Folder(); err != nil {
		return rendered, err
	}
	in, out, data := filepath.Join(rendered.Dir, "in"), filepath.Join(rendered.Dir, "out"), filepath.Join(rendered.Dir, "data")
	if err := r.Usual.WriteFiles(in, count); err != nil {
		return rendered, err
	}
	unix.Sync() // or the command's first flush would pay for these
	if rendered.Finished, err = r.Vidimus(ctx, cores, "render", in, "-o", out, "--data", data); err != nil {
		return rendered, err
	}
	rendered.CA = filepath.Join(data, "ca.pem")
	if rendered.PDFs, err = filepath.Glob(filepath.Join(out, "*.pdf")); err == nil && len(rendered.PDFs) != count {
		err = fmt.Errorf("render made %d PDFs of %d documents", len(rendered.PDFs), count)
	}
	return rendered, err
}
