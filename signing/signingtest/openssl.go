package signingtest

import (
	"bytes"
	"encoding/asn1"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/digitorus/pkcs7"
	"golang.org/x/crypto/ocsp"
)

const tsaConfig = `[tsa]
default_tsa = example
[example]
serial = serial
signer_digest = sha256
default_policy = 2.999.1
digests = sha256, sha384
accuracy = secs:1
ordering = yes
tsa_name = yes
`

// openSSL runs the program in a folder of its own, one call at a time.
type openSSL struct {
	program, dir string
	options      string // of the OCSP responder
	mu           sync.Mutex
}

// UseOpenSSLResponder has OpenSSL answer OCSP requests from now on, signed by that credential, and with further options
// of `openssl ocsp`. It keeps its files in dir.
func (a *Authority) UseOpenSSLResponder(program, dir string, by Credential, options string) {
	responder := &openSSL{program: program, dir: must(os.MkdirTemp(dir, "ocsp")), options: options}
	by.Write(responder.dir)
	responder.write("issuing.pem", PEM(a.Issuing.Chain[0]))
	a.mu.Lock()
	defer a.mu.Unlock()
	a.openssl = responder
}

// UseOpenSSL has OpenSSL answer OCSP requests from now on, and starts a timestamp server that OpenSSL answers too.
// It keeps its files in dir.
func (a *Authority) UseOpenSSL(program, dir string) *TSA {
	a.UseOpenSSLResponder(program, dir, a.responder, "-nmin 60")
	stamper := &openSSL{program: program, dir: must(os.MkdirTemp(dir, "tsa"))}
	tsa := a.startTSA(TSAOptions{}, func(_ Credential, query []byte) []byte {
		return stamper.run(query, "ts -reply -config tsa.cnf -queryfile query -signer cert.pem -inkey key.pem -chain issuers.pem -out answer")
	})
	tsa.Write(stamper.dir)
	stamper.write("issuers.pem", PEM(tsa.Chain[1:]...))
	stamper.write("tsa.cnf", []byte(tsaConfig))
	return tsa
}

// NewOpenSSLTSA starts a timestamp server with a kind of key or signature that Go cannot make. The options are those of
// `openssl req` for the key, and of `openssl cms` for the tokens. It keeps its files in dir.
func (a *Authority) NewOpenSSLTSA(program, dir, keyOptions, signOptions string) *TSA {
	stamper := &openSSL{program: program, dir: must(os.MkdirTemp(dir, "tsa"))}
	a.Issuing.Write(stamper.dir)
	stamper.write("tsa.pem", stamper.run(nil, "req -x509 -config query -CA cert.pem -CAkey key.pem -subj /CN=TSA -nodes -keyout tsa.key -out answer "+
		"-addext extendedKeyUsage=critical,timeStamping -addext keyUsage=digitalSignature "+keyOptions))
	return a.startTSA(TSAOptions{}, func(by Credential, query []byte) []byte {
		var response struct{ Status, Token asn1.RawValue }
		must(asn1.Unmarshal(TSAOptions{}.reply(by, query), &response))
		info := must(pkcs7.Parse(response.Token.FullBytes)).Content
		response.Token = asn1.RawValue{FullBytes: stamper.run(info, "cms -sign -cades -binary -nodetach -nosmimecap -econtent_type id-smime-ct-TSTInfo "+
			"-in query -outform DER -out answer -certfile cert.pem -signer tsa.pem -inkey tsa.key "+signOptions)}
		return must(asn1.Marshal(response))
	})
}

// answerOCSP enters the certificate's status in OpenSSL's index, and has it answer from there.
func (o *openSSL) answerOCSP(query []byte, status ocsp.Response) []byte {
	flag, revokedAt := "V", ""
	if status.Status == ocsp.Revoked {
		flag, revokedAt = "R", status.RevokedAt.UTC().Format("060102150405Z")
	}
	o.write("index", fmt.Appendf(nil, "%s\t491231235959Z\t%s\t%X\tunknown\t/CN=any\n", flag, revokedAt, status.SerialNumber.Bytes()))
	return o.run(query, "ocsp -index index -CA issuing.pem -rsigner cert.pem -rkey key.pem -reqin query -respout answer "+o.options)
}

func (o *openSSL) write(name string, content []byte) {
	check(os.WriteFile(filepath.Join(o.dir, name), content, 0o600))
}

func (o *openSSL) run(query []byte, arguments string) []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.write("query", query)
	command := exec.Command(o.program, strings.Fields(arguments)...)
	command.Dir = o.dir
	if output, err := command.CombinedOutput(); err != nil {
		check(fmt.Errorf("%s: %w: %s", command, err, bytes.TrimSpace(output)))
	}
	return must(os.ReadFile(filepath.Join(o.dir, "answer")))
}
