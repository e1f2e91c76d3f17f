package signing_test

import (
	"encoding/asn1"
	"net/http"
	"testing"

	"github.com/digitorus/timestamp"
	"github.com/stretchr/testify/require"

	"vidimus/signing"
	"vidimus/signing/signingtest"
)

func TestATSAsRefusalIsToldInWordsAndAPermanentOneFailsTheStart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for failure, words := range map[timestamp.FailureInfo]string{
		timestamp.UnacceptedPolicy: "give one of its own as --tsa-policy (unacceptedPolicy)",
		timestamp.BadAlgorithm:     "does not take the digest algorithm",
		timestamp.BadRequest:       "does not permit or support the request",
		timestamp.TimeNotAvailable: "",
		timestamp.SystemFailure:    "",
	} {
		answer, err := timestamp.CreateErrorResponse(timestamp.Rejection, failure)
		require.NoError(t, err)
		config := w.config("", w.tsa(signingtest.TSAOptions{Intercept: func(w http.ResponseWriter, _ *http.Request) bool {
			_, _ = w.Write(answer)
			return true
		}}).URL)
		if words == "" {
			require.EqualValues(t, 1, open(t, config).Status().TSAFailures)
			continue
		}
		_, err = signing.Open(t.Context(), config)
		require.ErrorContains(t, err, words)
	}
}

func TestATSAPolicyIsAskedForAndChecked(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	policies := make(chan string, 8)
	config := w.config("", w.tsa(signingtest.TSAOptions{Alter: func(token *timestamp.Timestamp) { policies <- token.Policy.String() }}).URL)
	config.TSAPolicy = " 0.4.0.2023.1.1\n"
	w.requireValid(seal(t, open(t, config), plainPDF()), signing.LevelT)
	require.Equal(t, []string{"0.4.0.2023.1.1", "0.4.0.2023.1.1"}, []string{<-policies, <-policies})

	config.TSAs = []string{w.tsa(signingtest.TSAOptions{Alter: func(token *timestamp.Timestamp) { token.Policy = asn1.ObjectIdentifier{2, 999, 7} }}).URL}
	_, err := signing.Open(t.Context(), config)
	require.ErrorContains(t, err, "its policy is 2.999.7, not 0.4.0.2023.1.1")

	for _, policy := range []string{"baseline", "1", "1..2", "3.1", "1.2.-3"} {
		config.TSAPolicy = policy
		require.ErrorContains(t, config.Validate(), "--tsa-policy", policy)
	}
	config.TSAs, config.TSAPolicy = nil, "1.2.3"
	require.ErrorContains(t, config.Validate(), "--tsa-policy needs")
}
