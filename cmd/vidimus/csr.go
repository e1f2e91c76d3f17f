package main

import (
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"vidimus/signing/identity"
)

type csrCommand struct {
	Name         string `required:"" placeholder:"NAME" help:"The name that readers are shown as the signer's."`
	Organization string `placeholder:"NAME" help:"Your organisation's legal name, if the provider wants it in the request."`
	Country      string `placeholder:"CODE" help:"Its country, as two letters."`
	Data         string `default:"./data" placeholder:"DIR" help:"The folder that notes the PINs which a token has refused (./data)."`
	keyFlags
}

func (csrCommand) Help() string {
	return `Prints a PKCS #10 request in PEM, signed by --key. Send it to your trust provider or your organisation's CA, and give the certificate that comes back with --cert.

Examples:

	vidimus csr --key key.pem --name "Example Ltd" > seal.csr
	vidimus csr --key 'awskms:key-id=alias/seal;region=eu-central-1' --name "Example Ltd" --organization "Example Ltd" --country DE`
}

func (c csrCommand) Run() error {
	subject := pkix.Name{CommonName: strings.TrimSpace(c.Name), Organization: optional(c.Organization), Country: optional(strings.ToUpper(c.Country))}
	if c.Key == "" || subject.CommonName == "" {
		return usageError{errors.New("a request needs --key and --name")}
	}
	if subject.Country != nil && !regexp.MustCompile(`^[A-Z]{2}$`).MatchString(subject.Country[0]) {
		return usageError{fmt.Errorf("--country is %q, but must be two letters, such as DE", c.Country)}
	}
	key, _, err := c.source(c.Data).OpenKey()
	if err != nil {
		return err
	}
	defer identity.CloseKey(key)
	request, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: subject}, key)
	if err != nil {
		return fmt.Errorf("signing the request: %w", err)
	}
	return pem.Encode(os.Stdout, &pem.Block{Type: "CERTIFICATE REQUEST", Bytes: request})
}

// optional returns the values of an attribute that may be left blank.
func optional(value string) []string {
	if value = strings.TrimSpace(value); value != "" {
		return []string{value}
	}
	return nil
}
