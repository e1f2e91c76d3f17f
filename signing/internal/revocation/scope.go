package revocation

import (
	"bytes"
	"crypto/x509"
	"encoding/asn1"
	"slices"
)

var oidIssuingDistributionPoint = asn1.ObjectIdentifier{2, 5, 29, 28}

// covers reports whether a list's silence about a certificate means anything: a delta, or one part of a divided list,
// leaves revoked certificates out (RFC 5280, 5.2.4 and 5.2.5).
func covers(list *x509.RevocationList, cert *x509.Certificate) bool {
	for _, extension := range list.Extensions {
		if !extension.Id.Equal(oidIssuingDistributionPoint) {
			if extension.Critical {
				return false
			}
			continue
		}
		var scope struct {
			Point       asn1.RawValue  `asn1:"optional,tag:0"`
			OnlyUsers   bool           `asn1:"optional,tag:1"`
			OnlyCAs     bool           `asn1:"optional,tag:2"`
			OnlyReasons asn1.BitString `asn1:"optional,tag:3"`
		}
		_, err := asn1.Unmarshal(extension.Value, &scope)
		named := func(address string) bool { return bytes.Contains(scope.Point.Bytes, []byte(address)) }
		if err != nil || scope.OnlyUsers && cert.IsCA || scope.OnlyCAs && !cert.IsCA || scope.OnlyReasons.BitLength > 0 ||
			scope.Point.Bytes != nil && !slices.ContainsFunc(cert.CRLDistributionPoints, named) {
			return false
		}
	}
	return true
}
