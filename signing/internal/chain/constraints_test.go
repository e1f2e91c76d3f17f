package chain_test

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/signing/internal/chain"
	"vidimus/signing/signingtest"
)

func TestNameConstraintsBindEveryNameBelowThem(t *testing.T) {
	marshal := func(value any) []byte {
		der, err := asn1.Marshal(value)
		require.NoError(t, err)
		return der
	}
	name := func(organization string, units ...string) pkix.Name {
		return pkix.Name{Organization: []string{organization}, OrganizationalUnit: units}
	}
	directory := func(name pkix.Name) asn1.RawValue {
		return asn1.RawValue{Class: asn1.ClassContextSpecific, Tag: 4, IsCompound: true, Bytes: marshal(name.ToRDNSequence())}
	}
	registeredID := asn1.RawValue{Class: asn1.ClassContextSpecific, Tag: 8, Bytes: []byte{42, 3}}
	dns := func(host string) asn1.RawValue {
		return asn1.RawValue{Class: asn1.ClassContextSpecific, Tag: 2, Bytes: []byte(host)}
	}
	type subtree struct{ Base asn1.RawValue }
	constraints := marshal(struct {
		Permitted []subtree `asn1:"tag:0"`
		Excluded  []subtree `asn1:"tag:1"`
	}{[]subtree{{directory(name("Müller AG"))}, {registeredID}, {dns("example.com")}}, []subtree{{directory(name("Müller AG", "Payroll"))}}})
	root := signingtest.Credential{}.Issue("Root", nil, func(cert *x509.Certificate) {
		cert.IsCA, cert.KeyUsage = true, x509.KeyUsageCertSign
		cert.ExtraExtensions = []pkix.Extension{{Id: []int{2, 5, 29, 30}, Critical: true, Value: constraints}}
	})

	for title, test := range map[string]struct {
		subject pkix.Name
		other   []asn1.RawValue
		refusal string
	}{
		"below the permitted name":    {subject: name("Müller AG", "Sales")},
		"spelled another way":         {subject: name(" MU\u0308LLER  ag")},
		"a permitted alternative":     {subject: name("Müller AG"), other: []asn1.RawValue{directory(name("Müller AG", "Sales"))}},
		"a longer value":              {subject: name("Müller AG Bank"), refusal: "do not allow"},
		"no organization":             {subject: pkix.Name{CommonName: "Müller AG"}, refusal: "do not allow"},
		"excluded":                    {subject: name("Müller AG", "payroll"), refusal: "do not allow"},
		"a stranger's alternative":    {subject: name("Müller AG"), other: []asn1.RawValue{directory(name("Bank"))}, refusal: "do not allow"},
		"a stranger's host":           {subject: name("Müller AG"), other: []asn1.RawValue{dns("example.org")}, refusal: "not permitted"},
		"a form that cannot be bound": {subject: name("Müller AG"), other: []asn1.RawValue{registeredID}, refusal: "unsupported"},
	} {
		leaf := root.Issue("", nil, func(cert *x509.Certificate) {
			if cert.Subject = test.subject; test.other != nil {
				cert.ExtraExtensions = []pkix.Extension{{Id: []int{2, 5, 29, 17}, Critical: true, Value: marshal(test.other)}}
			}
		})
		_, err := chain.NewIssuers(nil).Verify(leaf.Chain[0], chain.NewPool(root.Chain), time.Now())
		if test.refusal == "" {
			require.NoError(t, err, title)
		} else {
			require.ErrorContains(t, err, test.refusal, title)
		}
	}
}
