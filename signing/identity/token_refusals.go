//go:build cgo

package identity

import (
	"bytes"
	"crypto/pbkdf2"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"vidimus/internal/durable"
)

const (
	refusalsFile = "refused-pins"
	// hashRounds makes a refused PIN slow to recover: it may be nearly right, or another token's.
	hashRounds = 600_000
)

var (
	loginLock       sync.Mutex
	unsavedRefusals []byte // those that no file would take; guarded by loginLock
)

// refusals looks a PIN up in the data folder's list of those that tokens have refused. Processes that share the folder
// log in one at a time under its lock, so a wrong PIN costs one try however many there are and however often they restart.
type refusals struct {
	dataDir, pin string
	token        string
	entry        []byte // for token and pin, kept since a key may log in for each signature
}

func (r *refusals) path() string { return filepath.Join(r.dataDir, refusalsFile) }

// lock holds only within this process if the data folder is read-only, as a worker's may be.
func (r *refusals) lock() (unlock func()) {
	loginLock.Lock()
	file := flock.New(r.path(), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	if os.MkdirAll(r.dataDir, 0o700) == nil && file.Lock() == nil {
		durable.GiveToFolderOwner(r.dataDir, refusalsFile)
	}
	return func() {
		_ = file.Unlock()
		loginLock.Unlock()
	}
}

// check returns an error if the token has refused the PIN before.
func (r *refusals) check(token string) error {
	const notTried = "the token has refused this PIN before, so it was not tried; correct the PIN or, if it is right now"
	saved, _ := os.ReadFile(r.path()) // one that was just deleted lists nothing
	switch {
	case len(saved) > 0 && bytes.Contains(saved, r.entryFor(token)):
		return fmt.Errorf("%w: %s, delete %s", ErrPIN, notTried, r.path())
	case len(unsavedRefusals) > 0 && bytes.Contains(unsavedRefusals, r.entryFor(token)):
		return fmt.Errorf("%w: %s, restart", ErrPIN, notTried)
	}
	return nil
}

func (r *refusals) add(token string) error {
	saved, _ := os.ReadFile(r.path())
	// In place, since the lock is on this very file.
	if r.dataDir != "" && os.WriteFile(r.path(), append(saved, r.entryFor(token)...), 0o600) == nil {
		return nil
	}
	unsavedRefusals = append(unsavedRefusals, r.entryFor(token)...)
	return errors.New("there is no writable --data folder to note that in, so each new start costs another try")
}

func (r *refusals) entryFor(token string) []byte {
	if r.token != token {
		hash, _ := pbkdf2.Key(sha256.New, r.pin, []byte("vidimus refused PIN "+token), hashRounds, sha256.Size) // fails only for other lengths
		r.token, r.entry = token, fmt.Appendf(nil, "%x\n", hash)
	}
	return r.entry
}
