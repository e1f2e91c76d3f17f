//go:build cgo

package identity

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/miekg/pkcs11"
)

// A PKCS#11 login belongs to the whole process, not to a session or a key.
var (
	tokens    sync.RWMutex          // held for reading while signing, and for writing while connecting
	loginPINs = map[string]string{} // what each token was last logged in with
)

// login logs the process in, once crypto11 has loaded the module and holds a session. crypto11's own login neither looks
// at the token's flags nor checks a PIN while the process is logged in.
func (k *tokenKey) login() error {
	module := pkcs11.New(k.address.config.Path)
	defer module.Destroy()
	refused := lockRefusals(k.dataDir) // before the flags are read, which another process's try would change
	defer refused.unlock()
	slot, info, err := k.address.findToken(module)
	if err != nil {
		return err
	}
	session, err := module.OpenSession(slot, pkcs11.CKF_SERIAL_SESSION)
	if err != nil {
		return err
	}
	defer module.CloseSession(session) //nolint:errcheck // it holds nothing
	state, err := module.GetSessionInfo(session)
	if err != nil {
		return err
	}
	token, pin := info.SerialNumber+" "+info.Label, k.address.config.Pin
	previous, known := loginPINs[token]
	loggedIn, reconnecting := state.State == pkcs11.CKS_RO_USER_FUNCTIONS, k.public != nil
	switch {
	case loggedIn && (reconnecting || previous == pin || !known): // some modules share a login among processes
		return nil
	case info.Flags&pkcs11.CKF_USER_PIN_LOCKED != 0:
		return fmt.Errorf("%w: the token's PIN is locked; have its security officer unlock it", ErrPIN)
	case info.Flags&pkcs11.CKF_USER_PIN_FINAL_TRY != 0:
		return fmt.Errorf("%w: one more wrong PIN would lock the token, so none was tried; check the PIN, and log in once with the vendor's tool", ErrPIN)
	case refused.has(token, pin):
		return fmt.Errorf("%w: the token has refused this PIN before, so it was not tried; correct the PIN or, if it is right now, delete %s", ErrPIN, refused.Path())
	case loggedIn: // a key in use logs in again with its own PIN if this one is refused
		if err := module.Logout(session); err != nil {
			return err
		}
	}
	err = module.Login(session, pkcs11.CKU_USER, pin)
	switch code, _ := errors.AsType[pkcs11.Error](err); {
	case err == nil || code == pkcs11.CKR_USER_ALREADY_LOGGED_IN:
		loginPINs[token] = pin
		return nil
	case slices.Contains([]pkcs11.Error{pkcs11.CKR_PIN_INCORRECT, pkcs11.CKR_PIN_INVALID, pkcs11.CKR_PIN_LEN_RANGE}, code):
		k.refused = errors.Join(fmt.Errorf("%w: the token refused the PIN (%w); correct it", ErrPIN, code), refused.add(token, pin))
		return k.refused
	case code == pkcs11.CKR_PIN_LOCKED || code == pkcs11.CKR_PIN_EXPIRED:
		k.refused = fmt.Errorf("%w: the token answered %w; set a new PIN with the vendor's tool", ErrPIN, code)
		return k.refused
	}
	return fmt.Errorf("logging in to the token: %w", err)
}

// findToken returns the first token that fits, as crypto11 does.
func (a tokenAddress) findToken(module *pkcs11.Ctx) (uint, pkcs11.TokenInfo, error) {
	slots, err := module.GetSlotList(true)
	for _, slot := range slots {
		info, err := module.GetTokenInfo(slot)
		if c := a.config; err != nil || c.SlotNumber != nil && uint(*c.SlotNumber) == slot ||
			c.TokenSerial != "" && c.TokenSerial == info.SerialNumber || c.TokenLabel != "" && c.TokenLabel == info.Label {
			return slot, info, err
		}
	}
	return 0, pkcs11.TokenInfo{}, errors.Join(errors.New("the token is gone"), err)
}
