package store

import (
	"crypto/rand"
	"encoding/base32"
	"encoding/binary"
	"sync"
	"time"
)

// An id is 64 bits of time and 96 random bits, in an alphabet that sorts as its value does and
// has no letters that look like digits. Rising ids keep index writes together; the random part
// makes them impossible to guess.
var idEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

const (
	idBytes     = 20
	idTimeBytes = 8
	// Microseconds fit 55 bits until the year 3111; shifting them up spares every id a run of zeros.
	idTimeShift = 9
	idLastMicro = 1<<(64-idTimeShift) - 1
)

// endOfTime is later than any id.
var endOfTime = time.UnixMicro(idLastMicro)

type idSource struct {
	mu   sync.Mutex
	last int64
}

// Callers read the clock a little before they ask for an id. A longer step back is the clock's being set right,
// and ids follow it, since they date the evidence.
const idMaxLead = time.Second

// NewID returns an id that sorts after all that this Store gave before, unless the clock has been set back.
func (s *Store) NewID(now time.Time) string {
	s.ids.mu.Lock()
	if s.ids.last++; s.ids.last < now.UnixMicro() || s.ids.last > now.Add(idMaxLead).UnixMicro() {
		s.ids.last = now.UnixMicro()
	}
	micros := s.ids.last
	s.ids.mu.Unlock()

	var id [idBytes]byte
	binary.BigEndian.PutUint64(id[:], uint64(micros)<<idTimeShift)
	rand.Read(id[idTimeBytes:])
	return idEncoding.EncodeToString(id[:])
}

// firstIDAt sorts before every id made at t or later, and after all earlier ones.
func firstIDAt(t time.Time) string {
	var id [idBytes]byte
	binary.BigEndian.PutUint64(id[:], uint64(min(max(t.UnixMicro(), 0), idLastMicro))<<idTimeShift)
	return idEncoding.EncodeToString(id[:])
}

// idTime returns when an id was made. Text that is no id gives false, and so never reaches a query.
func idTime(id string) (time.Time, bool) {
	raw, err := idEncoding.DecodeString(id)
	if err != nil || len(raw) != idBytes {
		return time.Time{}, false
	}
	return time.UnixMicro(int64(binary.BigEndian.Uint64(raw) >> idTimeShift)).UTC(), true
}

func isID(text string) bool {
	_, ok := idTime(text)
	return ok
}
