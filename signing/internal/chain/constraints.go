package chain

import (
	"bytes"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"vidimus/signing/internal/sigalg"
)

const (
	oidSubjectAltName  = "2.5.29.17"
	oidNameConstraints = "2.5.29.30"
	directoryName      = 4 // its tag as a GeneralName
)

// checkedForms are the tags of the names whose constraints crypto/x509 checks: email, DNS, URI and IP.
var checkedForms = []int{1, 2, 6, 7}

type subtree struct{ Base asn1.RawValue }

// checkNames applies the critical name constraints that crypto/x509 cannot (RFC 5280, 4.2.1.10, and 6.1.3 b and c).
func checkNames(certs []*x509.Certificate) error {
	for i, ca := range certs {
		if !extension(ca, oidNameConstraints).Critical {
			continue
		}
		var constraints struct {
			Permitted []subtree `asn1:"optional,tag:0"`
			Excluded  []subtree `asn1:"optional,tag:1"`
		}
		if _, err := asn1.Unmarshal(extension(ca, oidNameConstraints).Value, &constraints); err != nil {
			return fmt.Errorf("the name constraints of %q are malformed", Name(ca))
		}
		permitted, excluded := directoriesOf(constraints.Permitted), directoriesOf(constraints.Excluded)
		for j, cert := range certs[:i] {
			if j > 0 && bytes.Equal(cert.RawSubject, cert.RawIssuer) { // a CA's certificate for its own new key
				continue
			}
			for _, name := range namesOf(cert) {
				sameForm := func(s subtree) bool { return s.Base.Tag == name.Tag }
				if name.Tag == directoryName {
					parts := canonical(name.Bytes)
					within := func(base string) bool { return strings.HasPrefix(parts, base) }
					if parts == malformed || len(permitted) > 0 && !slices.ContainsFunc(permitted, within) || slices.ContainsFunc(excluded, within) {
						return fmt.Errorf("the name constraints of %q do not allow the names of %q", Name(ca), cert.Subject)
					}
				} else if slices.ContainsFunc(constraints.Permitted, sameForm) || slices.ContainsFunc(constraints.Excluded, sameForm) {
					return sigalg.Unsupportedf("%q constrains a name of %q that has the form [%d]", Name(ca), Name(cert), name.Tag)
				}
			}
		}
	}
	return nil
}

func extension(cert *x509.Certificate, oid string) pkix.Extension {
	for _, e := range cert.Extensions {
		if e.Id.String() == oid {
			return e
		}
	}
	return pkix.Extension{}
}

// namesOf returns a certificate's subject and alternative names, but for those of checkedForms.
func namesOf(cert *x509.Certificate) (names []asn1.RawValue) {
	_, _ = asn1.Unmarshal(extension(cert, oidSubjectAltName).Value, &names) // crypto/x509 has read it before, if it is there
	if len(cert.Subject.Names) > 0 {
		names = append(names, asn1.RawValue{Tag: directoryName, Bytes: cert.RawSubject})
	}
	return slices.DeleteFunc(names, func(name asn1.RawValue) bool { return slices.Contains(checkedForms, name.Tag) })
}

func directoriesOf(subtrees []subtree) (names []string) {
	for _, s := range subtrees {
		if s.Base.Tag == directoryName {
			names = append(names, canonical(s.Base.Bytes))
		}
	}
	return names
}

// malformed is the beginning of no canonical name.
const malformed = "?"

// attributeSET is a relative distinguished name. encoding/asn1 goes by the suffix.
type attributeSET []struct {
	Type  asn1.ObjectIdentifier
	Value asn1.RawValue
}

// canonical returns a distinguished name with a line for each part, and without what comparisons ignore: the kind of
// string, case, and runs of spaces (RFC 5280, 7.1).
func canonical(der []byte) string {
	var parts []attributeSET
	if _, err := asn1.Unmarshal(der, &parts); err != nil {
		return malformed
	}
	var lines strings.Builder
	for _, part := range parts {
		var attributes []string
		for _, a := range part {
			value := fmt.Sprintf("%s#%x", a.Type, a.Value.FullBytes)
			var text string
			if _, err := asn1.Unmarshal(a.Value.FullBytes, &text); err == nil {
				value = fmt.Sprintf("%s=%q", a.Type, strings.Fields(strings.ToLower(norm.NFKC.String(text))))
			}
			attributes = append(attributes, value)
		}
		slices.Sort(attributes)
		fmt.Fprintln(&lines, attributes)
	}
	return lines.String()
}
