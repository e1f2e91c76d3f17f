//go:build cgo

package identity

import (
	"errors"
	"fmt"

	"github.com/miekg/pkcs11"
)

// logIn logs the process in, unless it is already. A new key with another PIN logs it out first, to check that PIN.
func (k *tokenKey) logIn() error {
	t := k.token
	session, err := t.module.GetSessionInfo(t.first)
	if err != nil {
		return err
	}
	loggedIn, reconnecting := session.State == pkcs11.CKS_RO_USER_FUNCTIONS, k.public != nil
	if loggedIn && (reconnecting || t.pin == k.address.pin || t.pin == "") { // some modules share a login among processes
		return nil
	}
	err = k.tryPIN(t.first, pkcs11.CKU_USER, func() error {
		if !loggedIn {
			return nil
		}
		t.epoch++ // a key in use logs in again with its own PIN if this one is refused
		return t.module.Logout(t.first)
	})
	if err == nil {
		t.pin = k.address.pin
	}
	return err
}

// tryPIN is the only way by which a PIN reaches a token: one at a time, and none that could lock it.
// prepare runs straight before the login.
func (k *tokenKey) tryPIN(session pkcs11.SessionHandle, user uint, prepare func() error) error {
	t := k.token
	defer k.refusals.lock()() // before the flags are read, which another process's try would change
	if k.loginErr != nil {
		return k.loginErr
	}
	info, err := t.module.GetTokenInfo(t.slot)
	switch {
	case err != nil:
		return err
	case info.Flags&pkcs11.CKF_USER_PIN_LOCKED != 0:
		return fmt.Errorf("%w: the token's PIN is locked; have its security officer unlock it", ErrPIN)
	case info.Flags&pkcs11.CKF_USER_PIN_FINAL_TRY != 0:
		return fmt.Errorf("%w: one more wrong PIN would lock the token, so none was tried; check the PIN, and log in once with the vendor's tool", ErrPIN)
	}
	if err := k.refusals.check(t.name); err != nil {
		return err
	}
	if err := prepare(); err != nil {
		return err
	}
	err = t.module.Login(session, user, k.address.pin)
	switch code, _ := errors.AsType[pkcs11.Error](err); code {
	case pkcs11.CKR_OK, pkcs11.CKR_USER_ALREADY_LOGGED_IN:
		return nil
	case pkcs11.CKR_PIN_INCORRECT, pkcs11.CKR_PIN_INVALID, pkcs11.CKR_PIN_LEN_RANGE:
		return errors.Join(fmt.Errorf("%w: the token refused the PIN (%w); correct it", ErrPIN, err), k.refusals.add(t.name))
	case pkcs11.CKR_PIN_LOCKED, pkcs11.CKR_PIN_EXPIRED:
		return fmt.Errorf("%w: the token answered %w; set a new PIN with the vendor's tool", ErrPIN, err)
	case pkcs11.CKR_DEVICE_ERROR, pkcs11.CKR_DEVICE_REMOVED, pkcs11.CKR_TOKEN_NOT_PRESENT, pkcs11.CKR_SESSION_CLOSED, pkcs11.CKR_SESSION_HANDLE_INVALID:
		if k.public != nil { // the PIN has worked before, so it is the connection that failed
			return fmt.Errorf("logging in to the token: %w", err)
		}
	}
	k.loginErr = fmt.Errorf("%w to the token: %w", ErrLogin, err)
	return k.loginErr
}
