package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

const (
	maxReserveBytes  = 32 << 20
	reserveStepBytes = 256 << 10
	// New calls are taken while there is room for a few usual ones.
	minRoomBytes = 256 << 10
)

// reserve is a file that holds disk space for the writes that must work on a full disk. Even an erasure needs room:
// it overwrites its PDF, or a piece of it, in the log, and the log must then be written back.
type reserve struct {
	dir        dataDir
	size, held int64
	diskFull   atomic.Bool
}

// newReserve starts released, so that a front can start on a full disk.
func newReserve(dir dataDir) *reserve {
	r := &reserve{dir: dir}
	_, total := diskSpace(dir)
	r.size = min(maxReserveBytes, total/4)
	r.release()
	return r
}

func (r *reserve) release() {
	_ = os.Remove(r.dir.path(reserveName)) // there may be none
	r.held = 0
}

// recount notices a reserve that someone deleted to make room.
func (r *reserve) recount() {
	if !r.dir.has(reserveName) {
		r.held = 0
	}
}

// fill takes as much as the disk gives. What it does not give, the next call asks for again.
func (r *reserve) fill() {
	if r.held >= r.size {
		return
	}
	file, err := os.OpenFile(r.dir.path(reserveName), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	for r.held < r.size && allocate(file, r.held, reserveStepBytes) == nil {
		r.held += reserveStepBytes
	}
}

// diskSpace takes a disk that does not tell its size for a large one. A write then shows when it is full.
func diskSpace(dir dataDir) (free, total int64) {
	var disk unix.Statfs_t
	if unix.Statfs(string(dir), &disk) != nil || disk.Blocks == 0 {
		return 1 << 50, 1 << 50
	}
	return int64(disk.Bavail * uint64(disk.Bsize)), int64(disk.Blocks * uint64(disk.Bsize))
}

// commitIfRoom is commit for a front. With no changes it only looks at the files and the disk.
func (w *groupWriter) commitIfRoom(ctx context.Context, group []*change) error {
	logSize, err := w.files.check()
	if err != nil {
		return err
	}
	// What is written takes room twice, in the log and in the database. So does all that the log holds already.
	need := logSize + minRoomBytes
	for _, c := range group {
		need += 2 * (c.weight() + c.announced)
	}
	w.reserve.fill()
	if free, _ := diskSpace(w.reserve.dir); free >= need {
		w.reserve.diskFull.Store(false)
		w.commit(group)
		// A quota shows only now.
		group = slices.DeleteFunc(slices.Clone(group), func(c *change) bool { return !errors.Is(c.err, ErrFull) || c.grows() })
		if len(group) == 0 {
			return nil
		}
	}
	if len(group) > 0 || logSize > 0 {
		w.commitOnReserve(ctx, group)
	}
	w.reserve.diskFull.Store(w.room(ctx) < minRoomBytes)
	return nil
}

// commitOnReserve lends the reserve to the log, and gets it back by emptying that.
func (w *groupWriter) commitOnReserve(ctx context.Context, group []*change) {
	w.reserve.release()
	_, _ = w.checkpoint(ctx) // if it fails, room counts the log
	room := w.room(ctx)
	var fitting []*change
	for _, c := range group {
		if c.grows() {
			need := c.weight() + c.announced
			if c.kind == accepting {
				need *= 2 // a document is no use without room for its PDF
			}
			if need > room {
				c.err = w.reserve.errFull()
				continue
			}
			room -= need
		}
		fitting = append(fitting, c)
	}
	w.commit(fitting)
	_, _ = w.checkpoint(ctx)
	w.reserve.fill()
}

// room is how much more the database can hold and leave the reserve whole. Erasure frees pages within the file.
func (w *groupWriter) room(ctx context.Context) int64 {
	free, _ := diskSpace(w.reserve.dir)
	logSize, _ := w.files.check()
	freePages, _ := queryValue[int64](ctx, w.tx, "PRAGMA freelist_count") // a failure counts as none
	return free - logSize - (w.reserve.size - w.reserve.held) + freePages*pageBytes
}

func (r *reserve) errFull() error {
	return fmt.Errorf("%w: the disk of %s is full: make room on it, or erase evidence", ErrFull, r.dir)
}

// grows reports whether a change stores documents or PDFs.
func (c *change) grows() bool { return c.bytes+c.announced > 0 && c.kind != erasing }
