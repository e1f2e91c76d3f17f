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

	"github.com/gofrs/flock"

	"vidimus/internal/durable"
)

const (
	refusalsFile = "refused-pins"
	// hashRounds makes a refused PIN slow to recover: it may be nearly right, or another token's.
	hashRounds = 600_000
)

// refusals is the file in the data folder that lists the PINs which tokens have refused. Processes that share the folder
// log in one at a time under its lock, so a wrong PIN costs one try however many there are and however often they restart.
type refusals struct {
	*flock.Flock
	entries []byte
}

// lockRefusals returns nil if the data folder is read-only, as a worker's may be.
func lockRefusals(dataDir string) *refusals {
	lock := flock.New(filepath.Join(dataDir, refusalsFile), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	if os.MkdirAll(dataDir, 0o700) != nil || lock.Lock() != nil {
		return nil
	}
	durable.GiveToFolderOwner(dataDir, refusalsFile)
	entries, _ := os.ReadFile(lock.Path()) // one that was just deleted lists nothing
	return &refusals{lock, entries}
}

func (r *refusals) unlock() {
	if r != nil {
		_ = r.Unlock()
	}
}

func (r *refusals) has(token, pin string) bool {
	return r != nil && len(r.entries) > 0 && bytes.Contains(r.entries, refusalEntry(token, pin))
}

func (r *refusals) add(token, pin string) error {
	if r == nil {
		return errors.New("there is no writable --data folder to note that in, so each new start costs another try")
	}
	// In place, since the lock is on this very file.
	return os.WriteFile(r.Path(), append(r.entries, refusalEntry(token, pin)...), 0o600)
}

func refusalEntry(token, pin string) []byte {
	hash, _ := pbkdf2.Key(sha256.New, pin, []byte("vidimus refused PIN "+token), hashRounds, sha256.Size) // fails only for other lengths
	return fmt.Appendf(nil, "%x\n", hash)
}
