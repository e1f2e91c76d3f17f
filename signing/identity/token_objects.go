//go:build cgo

package identity

import (
	"bytes"
	"crypto"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"math/big"

	"github.com/miekg/pkcs11"
)

// The methods here use the token's first session, and so need tokensLock held for writing.

// find returns the objects of a class. An empty id or label stands for any.
func (t *token) find(class uint, id, label []byte) (all []pkcs11.ObjectHandle, err error) {
	template := []*pkcs11.Attribute{pkcs11.NewAttribute(pkcs11.CKA_CLASS, class)}
	if len(id) > 0 {
		template = append(template, pkcs11.NewAttribute(pkcs11.CKA_ID, id))
	}
	if len(label) > 0 {
		template = append(template, pkcs11.NewAttribute(pkcs11.CKA_LABEL, label))
	}
	if err := t.module.FindObjectsInit(t.first, template); err != nil {
		return nil, err
	}
	defer t.module.FindObjectsFinal(t.first) //nolint:errcheck // the session's next use would fail as well
	for {
		const atOnce = 20
		found, _, err := t.module.FindObjects(t.first, atOnce)
		if len(found) == 0 {
			return all, err
		}
		all = append(all, found...)
	}
}

// attribute returns nil for one that the object lacks.
func (t *token) attribute(object pkcs11.ObjectHandle, kind uint) []byte {
	values, err := t.module.GetAttributeValue(t.first, object, []*pkcs11.Attribute{{Type: kind}})
	if err != nil {
		return nil
	}
	return values[0].Value
}

func (t *token) has(object pkcs11.ObjectHandle, wanted *pkcs11.Attribute) bool {
	return bytes.Equal(t.attribute(object, wanted.Type), wanted.Value)
}

// certificates returns those that can be read. A token that cannot list them is still of use with --cert.
func (t *token) certificates() (certs []*x509.Certificate) {
	objects, _ := t.find(pkcs11.CKO_CERTIFICATE, nil, nil)
	for _, object := range objects {
		if cert, err := x509.ParseCertificate(t.attribute(object, pkcs11.CKA_VALUE)); err == nil {
			certs = append(certs, cert)
		}
	}
	return certs
}

// publicKey returns nil unless the private object tells it, as RSA keys do, or one public object belongs to it.
func (t *token) publicKey(private pkcs11.ObjectHandle) crypto.PublicKey {
	if key := t.publicKeyIn(private); key != nil {
		return key
	}
	id, label := t.attribute(private, pkcs11.CKA_ID), t.attribute(private, pkcs11.CKA_LABEL)
	objects, _ := t.find(pkcs11.CKO_PUBLIC_KEY, id, label)
	if len(objects) == 0 && len(id) > 0 {
		objects, _ = t.find(pkcs11.CKO_PUBLIC_KEY, id, nil)
	}
	if len(objects) != 1 {
		return nil
	}
	return t.publicKeyIn(objects[0])
}

var oidECPublicKey = asn1.ObjectIdentifier{1, 2, 840, 10045, 2, 1}

func (t *token) publicKeyIn(object pkcs11.ObjectHandle) crypto.PublicKey {
	modulus, exponent := t.attribute(object, pkcs11.CKA_MODULUS), t.attribute(object, pkcs11.CKA_PUBLIC_EXPONENT)
	if len(modulus) > 0 && len(exponent) > 0 {
		return &rsa.PublicKey{N: new(big.Int).SetBytes(modulus), E: int(new(big.Int).SetBytes(exponent).Int64())}
	}
	var point []byte
	if _, err := asn1.Unmarshal(t.attribute(object, pkcs11.CKA_EC_POINT), &point); err != nil {
		return nil
	}
	curve := asn1.RawValue{FullBytes: t.attribute(object, pkcs11.CKA_EC_PARAMS)}
	info, _ := asn1.Marshal(struct { // a failure leaves nothing to parse
		Algorithm pkix.AlgorithmIdentifier
		Point     asn1.BitString
	}{pkix.AlgorithmIdentifier{Algorithm: oidECPublicKey, Parameters: curve}, asn1.BitString{Bytes: point, BitLength: 8 * len(point)}})
	if key, err := x509.ParsePKIXPublicKey(info); err == nil {
		return key
	}
	return nil
}
