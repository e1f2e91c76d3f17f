//go:build !cgo

package identity

import (
	"crypto/x509"
	"errors"
)

func openToken(_, _, _ string, _ []*x509.Certificate) (RemoteKey, []*x509.Certificate, error) {
	return nil, nil, errors.New("this build of vidimus cannot use PKCS#11, which needs cgo: build it with CGO_ENABLED=1 (make build), or give --key a file or a cloud's key")
}
