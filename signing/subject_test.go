package signing

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASubjectNamesItsOrganisationOnce(t *testing.T) {
	for want, subject := range map[string]pkix.Name{
		"Seal":               {CommonName: "Seal"},
		"Seal, Example Ltd":  {CommonName: "Seal", Organization: []string{"Example Ltd"}},
		"Example Ltd seal":   {CommonName: "Example Ltd seal", Organization: []string{"Example Ltd"}},
		"O=Example Ltd,C=GB": {Organization: []string{"Example Ltd"}, Country: []string{"GB"}},
	} {
		assert.Equal(t, want, subjectOf(&x509.Certificate{Subject: subject}))
	}
}
