package revocation

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"time"

	"golang.org/x/crypto/ocsp"

	"vidimus/signing/internal/chain"
	"vidimus/signing/internal/cms"
	"vidimus/signing/internal/sigalg"
)

// Responses are parsed here because x/crypto/ocsp knows no RSA-PSS, takes the first certificate for the responder's, and
// matches serial numbers alone. Clauses are those of RFC 6960.

const (
	maxOCSP       = 1 << 20
	maxResponders = 16
)

// The tags of CertStatus.
const (
	statusGood = iota
	statusRevoked
)

// basicResponse follows 4.2.1. Times stay raw, since encoding/asn1 refuses the fractions that some responders write.
type basicResponse struct {
	Raw  asn1.RawContent
	Data struct {
		Version     int `asn1:"optional,explicit,tag:0"`
		ResponderID asn1.RawValue
		ProducedAt  asn1.RawValue
		Responses   []singleResponse
	}
	Algorithm, Signature asn1.RawValue
	Certificates         struct{ List asn1.RawValue } `asn1:"optional,tag:0"`
}

type singleResponse struct {
	CertID struct {
		Hash              pkix.AlgorithmIdentifier
		NameHash, KeyHash []byte
		Serial            *big.Int
	}
	Status, ThisUpdate asn1.RawValue
	NextUpdate         struct{ Time asn1.RawValue } `asn1:"optional,tag:0"`
	Extensions         []pkix.Extension             `asn1:"optional,explicit,tag:1"`
}

// refusal is an OCSPResponseStatus other than "successful".
type refusal ocsp.ResponseStatus

func (r refusal) Error() string {
	return fmt.Sprintf("the OCSP responder answered %q", ocsp.ResponseStatus(r))
}

// UnwrapOCSP returns the body of a successful response, whatever that is about.
func UnwrapOCSP(raw []byte) ([]byte, error) {
	var response struct {
		Status asn1.Enumerated
		Body   struct {
			Type    asn1.ObjectIdentifier
			Content []byte
		} `asn1:"optional,explicit,tag:0"`
	}
	rest, err := asn1.Unmarshal(raw, &response)
	switch {
	case err == nil && response.Status != 0:
		return nil, refusal(response.Status)
	case err != nil || len(rest) > 0 || len(raw) > maxOCSP || response.Body.Type.String() != "1.3.6.1.5.5.7.48.1.1":
		return nil, errors.New("an OCSP response is malformed or too long")
	}
	return response.Body.Content, nil
}

// FromOCSP checks a response for cert. If it says "revoked" under a signature that cannot be checked, the error is a RevokedError.
func FromOCSP(raw []byte, cert, issuer *x509.Certificate) (*Proof, error) {
	body, err := UnwrapOCSP(raw)
	if err != nil {
		return nil, err
	}
	var response basicResponse
	if rest, err := asn1.Unmarshal(body, &response); err != nil || len(rest) > 0 {
		return nil, errors.New("an OCSP response is malformed")
	}
	single := response.find(cert, issuer)
	if single == nil {
		return nil, ErrUnrelated
	}
	proof := &Proof{
		Raw: raw, IsOCSP: true, ThisUpdate: timeOf(single.ThisUpdate), NextUpdate: timeOf(single.NextUpdate.Time),
		Revoked: single.Status.Tag == statusRevoked,
	}
	if proof.Revoked {
		var at asn1.RawValue
		_, _ = asn1.Unmarshal(single.Status.Bytes, &at) // without a time, it counts as revoked from the start
		proof.RevokedAt = timeOf(at)
	}
	proof.Responder, err = response.checkSigner(issuer)
	switch {
	case err != nil:
		return nil, proof.unverified(cert, fmt.Errorf("the OCSP response is not signed for %q: %w", chain.Name(issuer), err))
	case proof.Revoked:
		return proof, nil
	case single.Status.Tag != statusGood:
		return nil, fmt.Errorf("the OCSP responder does not know the certificate: %w", ErrUnrelated)
	case proof.ThisUpdate.IsZero() || slices.ContainsFunc(single.Extensions, func(e pkix.Extension) bool { return e.Critical }):
		return nil, errors.New("the OCSP response has no date, or a critical extension that is not supported")
	}
	return proof, nil
}

// timeOf returns the zero time for anything but a GeneralizedTime.
func timeOf(value asn1.RawValue) time.Time {
	at, _ := time.Parse("20060102150405Z0700", string(value.Bytes))
	return at
}

// find returns the entry for cert (4.1.1), and of several the one that says "revoked".
func (r *basicResponse) find(cert, issuer *x509.Certificate) (found *singleResponse) {
	for i, single := range r.Data.Responses {
		id := single.CertID
		if id.Serial.Cmp(cert.SerialNumber) != 0 {
			continue
		}
		// Under a hash that we lack, the serial number is enough to revoke a certificate, but not to clear it.
		hash := sigalg.Hash(id.Hash.Algorithm)
		known := hash != 0
		matches := known && bytes.Equal(id.NameHash, cms.Sum(hash, cert.RawIssuer)) && bytes.Equal(id.KeyHash, cms.Sum(hash, keyBits(issuer)))
		if single.Status.Tag == statusRevoked && (matches || !known) {
			return &r.Data.Responses[i]
		}
		if matches && found == nil {
			found = &r.Data.Responses[i]
		}
	}
	return found
}

// checkSigner wants the signature of the issuer, or of a responder that it authorized, which it returns (4.2.2.2).
func (r *basicResponse) checkSigner(issuer *x509.Certificate) (*x509.Certificate, error) {
	err := checkSignature(r.Raw, issuer)
	if err == nil {
		return nil, nil
	}
	// The error to return is that of the certificate which the response names as its signer's.
	if !r.names(issuer) {
		err = fmt.Errorf("%w: the responder's certificate is missing or unreadable", errUnverifiable)
	}
	for _, responder := range r.certificates() {
		cause := r.checkResponder(responder, issuer)
		if cause == nil {
			return responder, nil
		}
		if r.names(responder) && !r.names(issuer) {
			err = cause
		}
	}
	return nil, err
}

func (r *basicResponse) checkResponder(responder, issuer *x509.Certificate) error {
	if !bytes.Equal(responder.RawIssuer, issuer.RawSubject) || !slices.Contains(responder.ExtKeyUsage, x509.ExtKeyUsageOCSPSigning) {
		return fmt.Errorf("%q is not its responder", chain.Name(responder))
	}
	if err := checkSignature(responder.Raw, issuer); err != nil {
		return err
	}
	if err := checkSignature(r.Raw, responder); err != nil {
		return err
	}
	if at := timeOf(r.Data.ProducedAt); at.Before(responder.NotBefore) || at.After(responder.NotAfter) {
		return fmt.Errorf("%w: the responder's certificate was not valid at the time", errUnverifiable)
	}
	return nil
}

// names reports whether the ResponderID, a name or the hash of a key, is that of cert.
func (r *basicResponse) names(cert *x509.Certificate) bool {
	id := r.Data.ResponderID.Bytes
	return bytes.Equal(id, cert.RawSubject) || bytes.HasSuffix(id, cms.Sum(crypto.SHA1, keyBits(cert)))
}

// certificates passes over those that cannot be read: a responder may send any along.
func (r *basicResponse) certificates() (all []*x509.Certificate) {
	rest := r.Certificates.List.Bytes
	for range maxResponders {
		var next asn1.RawValue
		var err error
		if rest, err = asn1.Unmarshal(rest, &next); err != nil {
			break
		}
		if certs, err := chain.Parse(next.FullBytes); err == nil && len(certs) == 1 {
			all = append(all, certs[0])
		}
	}
	return all
}

func keyBits(cert *x509.Certificate) []byte { return sigalg.KeyOf(cert).Bits.RightAlign() }

// IsExempt reports whether an OCSP responder's certificate needs no proof of its own (4.2.2.2.1).
func IsExempt(responder *x509.Certificate) bool {
	return slices.ContainsFunc(responder.Extensions, func(e pkix.Extension) bool { return e.Id.String() == "1.3.6.1.5.5.7.48.1.5" })
}
