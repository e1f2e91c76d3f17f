//go:build cgo

package identity

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/miekg/pkcs11"
)

const exampleURI = "pkcs11:token=seals;object=key?module-path=/usr/lib/softhsm/libsofthsm2.so"

// tokenAddress is what a pkcs11: URI (RFC 7512) says.
type tokenAddress struct {
	token     tokenSelector
	id, label []byte
	pin       string
}

// tokenSelector chooses a module's token by the first of serial, label and slotID that is given.
type tokenSelector struct {
	modulePath, serial, label string
	slotID                    uint
}

func (s tokenSelector) selects(slot uint, info pkcs11.TokenInfo) bool {
	switch {
	case s.serial != "":
		return s.serial == info.SerialNumber
	case s.label != "":
		return s.label == info.Label
	}
	return s.slotID == slot
}

// parseTokenURI never quotes the URI in an error: it may hold the PIN.
func parseTokenURI(uri, pin string) (tokenAddress, error) {
	path, query, _ := strings.Cut(strings.TrimPrefix(uri, "pkcs11:"), "?")
	attributes := map[string]string{}
	for _, pair := range append(strings.Split(path, ";"), strings.Split(query, "&")...) {
		name, escaped, _ := strings.Cut(pair, "=")
		value, err := url.PathUnescape(escaped)
		if err != nil {
			return tokenAddress{}, errors.New("the pkcs11: URI has a % that is not followed by two hexadecimal digits")
		}
		attributes[name] = value
	}
	slot, slotErr := strconv.ParseUint(attributes["slot-id"], 10, 0)
	address := tokenAddress{
		token: tokenSelector{attributes["module-path"], attributes["serial"], attributes["token"], uint(slot)},
		id:    []byte(attributes["id"]),
		label: []byte(attributes["object"]),
		pin:   cmp.Or(pin, attributes["pin-value"]),
	}
	if address.token.modulePath == "" {
		return address, fmt.Errorf("the pkcs11: URI lacks module-path, as in %s", exampleURI)
	}
	if address.token.serial == "" && address.token.label == "" && slotErr != nil {
		return address, fmt.Errorf("the pkcs11: URI needs one of token, serial and slot-id, as in %s", exampleURI)
	}
	var err error
	if source := attributes["pin-source"]; source != "" && address.pin == "" {
		address.pin, err = readPassword(strings.TrimPrefix(source, "file:"))
	}
	// An empty PIN would count against the few wrong ones that a token allows.
	if err == nil && address.pin == "" {
		err = errors.New("the token needs its PIN: give it with --key-password-file")
	}
	return address, err
}
