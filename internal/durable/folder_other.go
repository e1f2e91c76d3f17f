//go:build !linux

package durable

func (f *Folder) flush(group []stagedFile) error { return f.flushEach(group) }
