//go:build cgo

package identity

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/miekg/pkcs11"
)

const maxSessions = 32

var (
	tokensLock sync.RWMutex // held for reading while signing, and for writing while connecting
	tokens     = map[tokenSelector]*token{}
)

// token is this process's connection to a token. Its keys share it, since a PKCS#11 login belongs to the whole process,
// and a token may have only one session to give to the keys before and after a reload.
type token struct {
	tokenSelector
	keys int // that are open

	module *pkcs11.Ctx // nil while disconnected
	slot   uint
	name   string
	pin    string // of the last login
	epoch  int    // rises whenever objects' handles become invalid

	first    pkcs11.SessionHandle // in idle like the others, and so free for whoever holds tokensLock for writing
	idle     chan pkcs11.SessionHandle
	unopened atomic.Int64 // how many more sessions may be asked for
}

// connect does nothing if the connection stands.
func (t *token) connect() error {
	if t.module != nil {
		if _, err := t.module.GetSessionInfo(t.first); err == nil {
			return nil
		}
		t.disconnect()
	}
	if t.module = pkcs11.New(t.modulePath); t.module == nil {
		return fmt.Errorf("cannot load the PKCS#11 module %s", t.modulePath)
	}
	if err := t.openFirstSession(); err != nil {
		t.disconnect()
		return fmt.Errorf("opening the token through %s: %w", t.modulePath, err)
	}
	return nil
}

func (t *token) openFirstSession() error {
	if err := t.module.Initialize(); err != nil && !errors.Is(err, pkcs11.Error(pkcs11.CKR_CRYPTOKI_ALREADY_INITIALIZED)) {
		return err
	}
	slots, err := t.module.GetSlotList(true)
	if err != nil {
		return err
	}
	for _, slot := range slots {
		info, err := t.module.GetTokenInfo(slot)
		if err != nil {
			return err
		}
		if !t.selects(slot, info) {
			continue
		}
		if t.first, err = t.module.OpenSession(slot, pkcs11.CKF_SERIAL_SESSION); err != nil {
			return err
		}
		t.slot, t.name, t.idle = slot, info.SerialNumber+" "+info.Label, make(chan pkcs11.SessionHandle, maxSessions)
		t.idle <- t.first
		t.unopened.Store(maxSessions - 1)
		return nil
	}
	return errors.New("it has no such token")
}

// takeSession returns a session that the caller puts back into idle. A token may refuse another session short of the
// number that it reports, so its refusal is what counts.
func (t *token) takeSession(ctx context.Context) (pkcs11.SessionHandle, error) {
	select {
	case session := <-t.idle:
		return session, nil
	default:
	}
	if t.unopened.Add(-1) >= 0 {
		if session, err := t.module.OpenSession(t.slot, pkcs11.CKF_SERIAL_SESSION); err == nil {
			return session, nil
		}
	}
	select {
	case session := <-t.idle:
		return session, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

// disconnect ignores errors, since the token may be gone already.
func (t *token) disconnect() {
	module := t.module
	if module == nil {
		return
	}
	defer module.Destroy()
	t.module = nil
	t.epoch++
	for len(t.idle) > 0 {
		_ = module.CloseSession(<-t.idle)
	}
	for _, other := range tokens {
		if other.module != nil && other.modulePath == t.modulePath {
			return
		}
	}
	_ = module.Finalize()
}
