package signingtest

import (
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"io"
	"math/big"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ocsp"

	"vidimus/signing/internal/sigalg"
)

// Revoke has the authority say from now on that a certificate was revoked at that time.
func (a *Authority) Revoke(cert *x509.Certificate, at time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.revoked = append(a.revoked, x509.RevocationListEntry{SerialNumber: cert.SerialNumber, RevocationTime: at})
}

// Reinstate takes back every revocation, as when a hold is released.
func (a *Authority) Reinstate() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.revoked = nil
}

// AlterOCSP passes each OCSP response from now on through alter, one at a time.
func (a *Authority) AlterOCSP(alter func(response []byte) []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.alterOCSP = alter
}

func (a *Authority) routes() http.Handler {
	mux := http.NewServeMux()
	answer := func(pattern string, down *atomic.Bool, reply func(body []byte) []byte) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			a.Requests.Add(1)
			if down.Load() {
				w.WriteHeader(http.StatusServiceUnavailable)
				return
			}
			a.mu.Lock()
			defer a.mu.Unlock()
			_, _ = w.Write(reply(must(io.ReadAll(r.Body))))
		})
	}
	answer("POST /ocsp", &a.OCSPDown, func(query []byte) []byte {
		if a.alterOCSP != nil {
			return a.alterOCSP(a.answerOCSP(query))
		}
		return a.answerOCSP(query)
	})
	for name, ca := range map[string]*Credential{"root": &a.Root, "issuing": &a.Issuing} {
		answer("GET /"+name+".crl", &a.CRLDown, func([]byte) []byte { return a.crl(*ca) })
		mux.HandleFunc("GET /"+name+".cer", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(ca.Chain[0].Raw) })
	}
	return mux
}

func (a *Authority) period() (from, to time.Time) {
	return time.Now().Add(-time.Duration(a.Age.Load())), time.Now().Add(time.Duration(a.Validity.Load()))
}

func (a *Authority) answerOCSP(query []byte) []byte {
	response := ocsp.Response{Status: ocsp.Good, SerialNumber: must(ocsp.ParseRequest(query)).SerialNumber, Certificate: a.responder.Chain[0]}
	response.ThisUpdate, response.NextUpdate = a.period()
	if a.NoNextUpdate.Load() {
		response.NextUpdate = time.Time{}
	}
	for _, entry := range a.revoked {
		if entry.SerialNumber.Cmp(response.SerialNumber) == 0 {
			response.Status, response.RevokedAt = ocsp.Revoked, entry.RevocationTime
		}
	}
	if a.openssl != nil {
		return a.openssl.answerOCSP(query, response)
	}
	return must(ocsp.CreateResponse(a.Issuing.Chain[0], a.responder.Chain[0], response, a.responder.Key))
}

func (a *Authority) crl(ca Credential) []byte {
	list := &x509.RevocationList{Number: big.NewInt(time.Now().UnixNano()), RevokedCertificateEntries: a.revoked}
	list.ThisUpdate, list.NextUpdate = a.period()
	if a.Version1CRLs.Load() {
		return version1CRL(list, ca)
	}
	return must(x509.CreateRevocationList(rand.Reader, list, ca.Chain[0], ca.Key))
}

func version1CRL(list *x509.RevocationList, ca Credential) []byte {
	ecdsaWithSHA256 := pkix.AlgorithmIdentifier{Algorithm: []int{1, 2, 840, 10045, 4, 3, 2}}
	var entries []pkix.RevokedCertificate
	for _, entry := range list.RevokedCertificateEntries {
		entries = append(entries, pkix.RevokedCertificate{SerialNumber: entry.SerialNumber, RevocationTime: entry.RevocationTime.UTC()})
	}
	content := must(asn1.Marshal(struct {
		Algorithm              pkix.AlgorithmIdentifier
		Issuer                 asn1.RawValue
		ThisUpdate, NextUpdate time.Time
		Entries                []pkix.RevokedCertificate `asn1:"optional"`
	}{ecdsaWithSHA256, asn1.RawValue{FullBytes: ca.Chain[0].RawSubject}, list.ThisUpdate.UTC(), list.NextUpdate.UTC(), entries}))
	signature := must(crypto.SignMessage(ca.Key, rand.Reader, content, crypto.SHA256))
	return must(asn1.Marshal(sigalg.Signed{
		Content: asn1.RawValue{FullBytes: content}, Algorithm: ecdsaWithSHA256, Signature: asn1.BitString{Bytes: signature, BitLength: 8 * len(signature)},
	}))
}
