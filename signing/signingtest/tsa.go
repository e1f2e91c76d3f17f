package signingtest

import (
	"crypto"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/digitorus/timestamp"
)

// TSA is an RFC 3161 server, with a certificate for ten years. Close it after use.
type TSA struct {
	*httptest.Server
	Credential
	Requests, Connections atomic.Int64
}

// TSAOptions are all optional.
type TSAOptions struct {
	Delay       time.Duration                                 // before each answer
	Intercept   func(http.ResponseWriter, *http.Request) bool // true if it has answered
	Alter       func(*timestamp.Timestamp)                    // changes a token before it is signed
	Certificate Option
}

// NewTSA starts a timestamp server under the authority.
func (a *Authority) NewTSA(options TSAOptions) *TSA {
	return a.startTSA(options, options.reply)
}

func (options TSAOptions) reply(by Credential, query []byte) []byte {
	request := must(timestamp.ParseRequest(query))
	token := timestamp.Timestamp{
		HashAlgorithm: request.HashAlgorithm, HashedMessage: request.HashedMessage, Nonce: request.Nonce,
		Time: time.Now().UTC(), Policy: asn1.ObjectIdentifier{2, 999, 1}, AddTSACertificate: request.Certificates,
	}
	if request.TSAPolicyOID != nil {
		token.Policy = request.TSAPolicyOID
	}
	if options.Alter != nil {
		options.Alter(&token)
	}
	return must(token.CreateResponseWithOpts(by.Chain[0], by.Key, crypto.SHA256))
}

func (a *Authority) startTSA(options TSAOptions, reply func(by Credential, query []byte) []byte) *TSA {
	tsa := &TSA{Credential: a.issue("Example TSA", nil, []Option{func(cert *x509.Certificate) {
		cert.NotAfter = time.Now().Add(10 * year)
		// RFC 3161 wants this extension critical, which crypto/x509 would not make it.
		usage := must(asn1.Marshal([]asn1.ObjectIdentifier{{1, 3, 6, 1, 5, 5, 7, 3, 8}}))
		cert.ExtraExtensions = []pkix.Extension{{Id: []int{2, 5, 29, 37}, Critical: true, Value: usage}}
		if options.Certificate != nil {
			options.Certificate(cert)
		}
	}})}
	tsa.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		tsa.Requests.Add(1)
		query, err := io.ReadAll(r.Body)
		if err != nil || options.Intercept != nil && options.Intercept(w, r) {
			return
		}
		time.Sleep(options.Delay)
		w.Header().Set("Content-Type", "application/timestamp-reply")
		_, _ = w.Write(reply(tsa.Credential, query))
	}))
	tsa.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			tsa.Connections.Add(1)
		}
	}
	tsa.Start()
	return tsa
}
