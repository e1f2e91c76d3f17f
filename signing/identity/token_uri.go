//go:build cgo

package identity

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/ThalesGroup/crypto11"
)

const exampleURI = "pkcs11:token=seals;object=key?module-path=/usr/lib/softhsm/libsofthsm2.so"

// tokenAddress is what a pkcs11: URI (RFC 7512) says.
type tokenAddress struct {
	config    crypto11.Config
	id, label []byte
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
	address := tokenAddress{
		config: crypto11.Config{Path: attributes["module-path"], Pin: cmp.Or(pin, attributes["pin-value"])},
		id:     []byte(attributes["id"]),
		label:  []byte(attributes["object"]),
	}
	if address.config.Path == "" {
		return address, fmt.Errorf("the pkcs11: URI lacks module-path, as in %s", exampleURI)
	}
	// The library takes exactly one way to choose the token, so the most exact one is used.
	slot, slotErr := strconv.Atoi(attributes["slot-id"])
	switch {
	case attributes["serial"] != "":
		address.config.TokenSerial = attributes["serial"]
	case attributes["token"] != "":
		address.config.TokenLabel = attributes["token"]
	case slotErr == nil:
		address.config.SlotNumber = &slot
	default:
		return address, fmt.Errorf("the pkcs11: URI needs one of token, serial and slot-id, as in %s", exampleURI)
	}
	var err error
	if source := attributes["pin-source"]; source != "" && address.config.Pin == "" {
		address.config.Pin, err = readPassword(strings.TrimPrefix(source, "file:"))
	}
	// An empty PIN would count against the few wrong ones that a token allows.
	if err == nil && address.config.Pin == "" {
		err = errors.New("the token needs its PIN: give it with --key-password-file")
	}
	return address, err
}
