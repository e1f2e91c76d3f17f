package signing_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"path/filepath"
	"testing"
	"time"

	"github.com/digitorus/timestamp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
	"vidimus/internal/testenv"
	"vidimus/pdf"
	"vidimus/signing"
	"vidimus/signing/signingtest"
)

func render(t testing.TB, sample string, level signing.Level) []byte {
	doc, err := evidence.Parse(testenv.Sample(t, sample))
	require.NoError(t, err)
	renderer, err := pdf.NewRenderer()
	require.NoError(t, err)
	output, err := renderer.Render(nil, doc, pdf.Issue{ID: "ev_example", SealedAt: time.Now(), Client: "example", Level: string(level)})
	require.NoError(t, err)
	return output.PDF
}

// The timestamps and OCSP responses here are OpenSSL's, and the judges are not ours either.
func TestEachLevelAndKindOfKeyPassesOutsideValidators(t *testing.T) {
	w := newWorld(t)
	tsa := w.UseOpenSSL(testenv.Program(t, "openssl"), w.dir)
	defer tsa.Close()
	p384, err := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	require.NoError(t, err)

	files := map[signing.Level]string{}
	var all []string
	for level, config := range map[signing.Level]signing.Config{
		signing.LevelB:   w.NewSigner(signingtest.RSAKey()).Write(t.TempDir()),
		signing.LevelT:   w.NewSigner(p384).Write(t.TempDir()),
		signing.LevelLT:  w.onToken(nil),
		signing.LevelLTA: w.config(""),
	} {
		config.Level, config.TSAs = level, []string{tsa.URL}
		sealed := seal(t, open(t, config), render(t, "signing-audit", level))
		w.requireValid(sealed, level)
		files[level] = w.save(string(level)+".pdf", sealed)
		all = append(all, files[level])
	}
	extended := extend(t, tsa.URL, seal(t, w.open(signing.LevelB), render(t, "minimal", signing.LevelB))).PDF
	w.requireValid(extended, signing.LevelLTA)
	extendedFile := w.save("extended.pdf", extended)
	first := w.save("first.pdf", extendFileOfTheFirstRelease(t, w.tsa(signingtest.TSAOptions{}).URL))

	ca := filepath.Join(w.dir, "ca.pem")
	assert.NoError(t, testenv.CheckConformance(t, append(all, extendedFile, first)...))
	assert.NoError(t, testenv.CheckSignatures(t, ca, append(all, extendedFile)...))
	// pyHanko asks the authority about the newest timestamp, and from there on goes by the file alone.
	assert.NoError(t, testenv.CheckWithPyHanko(t, ca, files[signing.LevelLT], "--ltv-profile", "pades"))
	assert.NoError(t, testenv.CheckAllWithPyHanko(t, ca, []string{files[signing.LevelLTA], extendedFile}, "--ltv-profile", "pades-lta"))
}

func TestOutsideValidatorsRefuseABrokenSignature(t *testing.T) {
	w := newWorld(t)
	broken := w.save("broken.pdf", bytes.Replace(seal(t, w.open(signing.LevelB), plainPDF()), []byte("Delivered"), []byte("Destroyed"), 1))
	err := testenv.CheckSignatures(t, filepath.Join(w.dir, "ca.pem"), broken)
	require.ErrorContains(t, err, "Digest Mismatch")
	require.ErrorContains(t, err, "judged INVALID")
	require.ErrorContains(t, err, "pkcs7: Message digest mismatch")
}

func extend(t testing.TB, tsa string, sealed []byte) signing.Extended {
	t.Helper()
	extender, err := signing.NewExtender([]string{tsa}, "", nil)
	require.NoError(t, err)
	extended, err := extender.Extend(t.Context(), bytes.Clone(sealed))
	require.NoError(t, err)
	require.True(t, bytes.HasPrefix(extended.PDF, sealed), "extending only appends")
	return extended
}

func TestAProofYoungerThanTheTimestampGetsASecondTimestamp(t *testing.T) {
	w := newWorld(t)
	w.UseOpenSSL(testenv.Program(t, "openssl"), w.dir).Close() // its OCSP responses are dated when they are asked for
	behind := w.tsa(signingtest.TSAOptions{Alter: func(token *timestamp.Timestamp) { token.Time = token.Time.Add(-5 * time.Second) }})
	w.requireValid(seal(t, w.open(signing.LevelLT, behind.URL), plainPDF()), signing.LevelLT)
	assert.EqualValues(t, 1+2, behind.Requests.Load(), "one is asked for at the start")
}
