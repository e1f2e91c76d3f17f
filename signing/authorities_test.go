package signing_test

import (
	"bytes"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ocsp"

	"vidimus/internal/pdffile"
	"vidimus/internal/testenv"
	"vidimus/signing"
	"vidimus/signing/signingtest"
	"vidimus/signing/verify"
)

func catalogOf(t testing.TB, pdf []byte) pdffile.Value {
	file, err := pdffile.Open(pdf)
	require.NoError(t, err)
	return file.Catalog()
}

// embedsIssuingCRL reports whether a file has the list that stands in for OCSP.
func (w *world) embedsIssuingCRL(pdf []byte) bool {
	return slices.ContainsFunc(catalogOf(w.t, pdf).Get("DSS").Get("CRLs").Items(), func(list pdffile.Value) bool {
		return bytes.Contains(list.Resolve().Data(), w.Issuing.Chain[0].RawSubject)
	})
}

func (w *world) opensslTSA(keyOptions, signOptions string) string {
	tsa := w.NewOpenSSLTSA(testenv.Program(w.t, "openssl"), w.dir, keyOptions, signOptions)
	w.t.Cleanup(tsa.Close)
	return tsa.URL
}

func asCA(cert *x509.Certificate) { cert.IsCA, cert.KeyUsage = true, x509.KeyUsageCertSign }

func critical(oid asn1.ObjectIdentifier, value []byte) signingtest.Option {
	return func(cert *x509.Certificate) {
		cert.ExtraExtensions = append(cert.ExtraExtensions, pkix.Extension{Id: oid, Critical: true, Value: value})
	}
}

// signerUnderConstraint has a CA that may certify only Example Ltd issue the world's signer.
func (w *world) signerUnderConstraint(organization string) {
	type subtree struct {
		Base pkix.RDNSequence `asn1:"explicit,tag:4"`
	}
	constraints, err := asn1.Marshal(struct {
		Permitted []subtree `asn1:"tag:0"`
	}{[]subtree{{pkix.Name{Organization: []string{"Example Ltd"}}.ToRDNSequence()}}})
	require.NoError(w.t, err)
	w.signer = w.Issuing.Issue("Constrained CA", nil, asCA, critical([]int{2, 5, 29, 30}, constraints)).
		Issue("Seal", nil, func(cert *x509.Certificate) { cert.Subject.Organization = []string{organization} })
}

func TestAuthoritiesAsTheyBehaveSealAndVerify(t *testing.T) {
	t.Parallel()
	openssl := testenv.Program(t, "openssl")
	var roots []*x509.Certificate
	var files []string
	for name, test := range map[string]struct {
		prepare    func(w *world) (tsa string)
		notPyHanko bool // version 0.17 wants a next update, and knows no critical qcStatements
	}{
		"OCSP with RSA-PSS": {prepare: func(w *world) string {
			w.UseOpenSSLResponder(openssl, w.dir, w.NewResponder(signingtest.RSAKey()), "-nmin 60 -rsigopt rsa_padding_mode:pss")
			return ""
		}},
		"the CA ahead of its responder": {prepare: func(w *world) string {
			responder := w.NewResponder(nil)
			w.UseOpenSSLResponder(openssl, w.dir, responder, "-nmin 60 -rother issuing.pem")
			own, ca := responder.Chain[0].Raw, w.Issuing.Chain[0].Raw
			w.AlterOCSP(func(response []byte) []byte {
				assert.True(t, bytes.Contains(response, slices.Concat(own, ca)))
				return bytes.Replace(response, slices.Concat(own, ca), slices.Concat(ca, own), 1)
			})
			return ""
		}},
		"no next update, and an hour old": {notPyHanko: true, prepare: func(w *world) string {
			w.NoNextUpdate.Store(true)
			w.Age.Store(int64(time.Hour))
			return ""
		}},
		"one tryLater": {prepare: func(w *world) string {
			var once sync.Once
			w.AlterOCSP(func(response []byte) []byte {
				once.Do(func() { response = ocsp.TryLaterErrorResponse })
				return response
			})
			return ""
		}},
		"directoryName constraints": {prepare: func(w *world) string {
			w.signerUnderConstraint("EXAMPLE  ltd")
			return ""
		}},
		"critical qcStatements": {notPyHanko: true, prepare: func(w *world) string {
			compliance, err := asn1.Marshal([]struct{ ID asn1.ObjectIdentifier }{{[]int{0, 4, 0, 1862, 1, 1}}})
			require.NoError(t, err)
			w.signer = w.NewSigner(nil, critical([]int{1, 3, 6, 1, 5, 5, 7, 1, 3}, compliance))
			return ""
		}},
		"nonRepudiation with clientAuth": {prepare: func(w *world) string {
			w.signer = w.NewSigner(nil, func(cert *x509.Certificate) { cert.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth} })
			return ""
		}},
		"version 1 CRLs": {prepare: func(w *world) string {
			w.Version1CRLs.Store(true)
			w.Revoke(w.NewSigner(nil).Chain[0], time.Now())
			return ""
		}},
		"a TSA key for RSA-PSS alone": {prepare: func(w *world) string {
			return w.opensslTSA("-newkey rsa-pss", "-keyopt rsa_padding_mode:pss")
		}},
	} {
		w := newWorld(t)
		tsa := test.prepare(w)
		if tsa == "" {
			tsa = w.tsa(signingtest.TSAOptions{}).URL
		}
		sealed := seal(t, w.open(signing.LevelLT, tsa), plainPDF())
		report := w.verify(sealed, time.Now())
		require.True(t, report.Valid, report.Words(name))
		assert.Equal(t, signing.LevelLT, report.Level, name)
		assert.Equal(t, verify.TimestampClock, report.Clock, name)
		assert.Equal(t, verify.Good, report.Revocation.Status, name)
		assert.False(t, w.embedsIssuingCRL(sealed), name)

		file := w.save(name+".pdf", sealed)
		assert.NoError(t, testenv.CheckWithPdfsig(t, file), name)
		if !test.notPyHanko {
			roots, files = append(roots, w.Root.Chain[0]), append(files, file)
		}
	}
	require.NoError(t, testenv.CheckAllWithPyHanko(t, newWorld(t).save("roots.pem", signingtest.PEM(roots...)), files, "--ltv-profile", "pades"))
}

func TestACRLStandsInOnlyUntilTheResponderIsBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.AlterOCSP(func([]byte) []byte { return ocsp.TryLaterErrorResponse })
	sealer := w.open(signing.LevelLT, w.tsa(signingtest.TSAOptions{}).URL)
	require.True(t, w.embedsIssuingCRL(seal(t, sealer, plainPDF())))

	w.AlterOCSP(nil)
	require.Eventually(t, func() bool { return !w.embedsIssuingCRL(seal(t, sealer, plainPDF())) }, time.Minute, 100*time.Millisecond)

	w.OCSPDown.Store(true)
	require.NoError(t, sealer.Reload(t.Context()))
	require.False(t, w.embedsIssuingCRL(seal(t, sealer, plainPDF())), "a response that is still current outlasts an outage")
}

func TestAVersion1CRLRevokes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Version1CRLs.Store(true)
	w.Revoke(w.Issuing.Chain[0], time.Now())
	_, err := signing.Open(t.Context(), w.config(""))
	require.ErrorContains(t, err, "was revoked at")
}

func TestWhatWouldNotVerifyIsRefusedAtStartAndReloadForItsTrueCause(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	tsa := w.tsa(signingtest.TSAOptions{}).URL
	inService, good := w.open(signing.LevelB), w.signer
	withSHA1 := func(cert *x509.Certificate) { cert.SignatureAlgorithm = x509.ECDSAWithSHA1 }
	for cause, prepare := range map[string]func(){
		`"Example Seal" is signed with SHA-1`: func() { w.signer = w.NewSigner(nil, withSHA1) },
		`"Old CA" is signed with SHA-1`:       func() { w.signer = w.Root.Issue("Old CA", nil, asCA, withSHA1).Issue("Seal", nil) },
		"critical extension 2.999.3":          func() { w.signer = w.NewSigner(nil, critical([]int{2, 999, 3}, asn1.NullBytes)) },
		"critical extension 2.999.4": func() {
			w.signer = w.Root.Issue("Odd CA", nil, asCA, critical([]int{2, 999, 4}, asn1.NullBytes)).Issue("Seal", nil)
		},
		"do not allow the names of": func() { w.signerUnderConstraint("Example Bank") },
		"does not make it a CA":     func() { w.signer = good.Issue("Seal", nil) },
		"path length": func() {
			w.signer = w.Root.Issue("Last CA", nil, asCA, func(cert *x509.Certificate) { cert.MaxPathLenZero = true }).Issue("CA", nil, asCA).Issue("Seal", nil)
		},
		"neither documentSigning": func() {
			w.signer = w.NewSigner(nil, func(cert *x509.Certificate) {
				cert.KeyUsage, cert.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
			})
		},
		"a salt of another length": func() {
			ca := w.Root.Issue("RSA CA", signingtest.RSAKey(), asCA)
			ca.Write(w.dir)
			w.signer = ca.Issue("Seal", nil)
			key := w.signer.Write(t.TempDir()).Key
			var err error
			w.signer.Chain[0], err = x509.ParseCertificate(w.run("openssl",
				"req -x509 -subj /CN=Seal -key "+key+" -CA cert.pem -CAkey key.pem -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:max -outform DER -out pss.der"))
			require.NoError(t, err)
		},
	} {
		prepare()
		for _, level := range []signing.Level{signing.LevelB, signing.LevelLT} {
			_, err := signing.Open(t.Context(), w.config(level, tsa))
			assert.ErrorContains(t, err, cause, level)
		}
		assert.ErrorContains(t, inService.Reload(t.Context()), cause)
	}
	w.requireValid(seal(t, inService, plainPDF()), signing.LevelB)
}

func TestWhatIsUnsupportedIsNamed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const p256 = "-newkey ec -pkeyopt ec_paramgen_curve:P-256"
	onLDAP := func(cert *x509.Certificate) {
		cert.OCSPServer, cert.CRLDistributionPoints = nil, []string{"ldap:///CN=Example?certificateRevocationList"}
	}
	for cause, tsa := range map[string]string{
		`"CN=TSA" has a key on a brainpool curve`: w.opensslTSA("-newkey ec -pkeyopt ec_paramgen_curve:brainpoolP256r1", ""),
		"its digest algorithm is SHA-1":           w.opensslTSA(p256, "-md sha1"),
		`"TSA" is signed with SHA-1`:              w.opensslTSA(p256+" -sha1", ""),
		"only over LDAP":                          w.tsa(signingtest.TSAOptions{Certificate: onLDAP}).URL,
	} {
		_, err := signing.Open(t.Context(), w.config(signing.LevelLT, tsa))
		assert.ErrorContains(t, err, cause)
		assert.ErrorContains(t, err, "unsupported")
	}
	tsa := w.opensslTSA("-newkey ec -pkeyopt ec_paramgen_curve:P-521", "-md sha512")
	w.requireValid(seal(t, w.open(signing.LevelLT, tsa), plainPDF()), signing.LevelLT)

	w.signer = w.NewSigner(nil, onLDAP)
	_, err := signing.Open(t.Context(), w.config(signing.LevelLT, tsa))
	require.ErrorIs(t, err, errors.ErrUnsupported)
	require.ErrorContains(t, err, "only over LDAP")
	w.requireValid(seal(t, w.open(signing.LevelB), plainPDF()), signing.LevelB)

	w.signer = w.NewSigner(nil, func(cert *x509.Certificate) {
		web := cert.CRLDistributionPoints
		onLDAP(cert)
		cert.CRLDistributionPoints = append(cert.CRLDistributionPoints, web...)
	})
	w.requireValid(seal(t, w.open(signing.LevelLT, tsa), plainPDF()), signing.LevelLT)
}

func TestExtendingEmbedsRevocationDataFromAfterTheTimestamp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Age.Store(0)
	tsa := w.tsa(signingtest.TSAOptions{}).URL
	for _, level := range []signing.Level{signing.LevelB, signing.LevelLTA} {
		extended := extend(t, tsa, seal(t, w.open(level, tsa), plainPDF()))
		w.requireValid(extended.PDF, signing.LevelLTA)
		var newest time.Time
		for _, item := range catalogOf(t, extended.PDF).Get("DSS").Get("OCSPs").Items() {
			if response, err := ocsp.ParseResponseForCert(item.Resolve().Data(), w.signer.Chain[0], nil); err == nil {
				newest = response.ThisUpdate
			}
		}
		require.True(t, newest.After(w.verify(extended.PDF, time.Now()).SealedAt), level)
	}
}

func TestExtendingSaysWhenYoungerRevocationDataIsDue(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	tsa := w.tsa(signingtest.TSAOptions{}).URL
	warnings := extend(t, tsa, seal(t, w.open(signing.LevelB), plainPDF())).Warnings
	require.Len(t, warnings, 1)
	require.Regexp(t, "is not younger than the timestamp.* extend the file again after 20", warnings[0])
}

func TestAFileDeclaresTheExtensionLevelOfCAdES(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	level := func(pdf []byte) int {
		return catalogOf(t, pdf).Get("Extensions").Get("ESIC").Get("ExtensionLevel").Int()
	}
	require.Equal(t, 2, level(seal(t, w.open(""), plainPDF())))

	earlier, err := os.ReadFile(filepath.Join("testdata", "xref-table.pdf"))
	require.NoError(t, err)
	require.Less(t, level(earlier), 2)
	require.Equal(t, 2, level(extend(t, w.tsa(signingtest.TSAOptions{}).URL, earlier).PDF))
}
