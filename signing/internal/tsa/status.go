package tsa

import (
	"encoding/asn1"
	"errors"
	"fmt"

	"github.com/digitorus/timestamp"
)

// status is a PKIStatusInfo (RFC 3161, 2.4.2).
type status struct {
	Code     timestamp.Status
	Text     []string       `asn1:"optional"`
	FailInfo asn1.BitString `asn1:"optional"`
}

// failures are the bits of failInfo. A permanent one faults the request, which would be the same next time.
var failures = []struct {
	bit       timestamp.FailureInfo
	words     string
	permanent bool
}{
	{timestamp.BadAlgorithm, "it does not take the digest algorithm (badAlg)", true},
	{timestamp.BadRequest, "it does not permit or support the request (badRequest)", true},
	{timestamp.BadDataFormat, "it cannot read the request (badDataFormat)", true},
	{timestamp.TimeNotAvailable, "its time source is not available (timeNotAvailable)", false},
	{timestamp.UnacceptedPolicy, "it wants another policy: give one of its own as --tsa-policy (unacceptedPolicy)", true},
	{timestamp.UnacceptedExtension, "it does not take an extension (unacceptedExtension)", true},
	{timestamp.AddInfoNotAvailable, "it lacks information that was asked for (addInfoNotAvailable)", true},
	{timestamp.SystemFailure, "it has a failure of its own (systemFailure)", false},
}

// err returns why no token was granted, if none was.
func (s status) err() error {
	if s.Code == timestamp.Granted || s.Code == timestamp.GrantedWithMods {
		return nil
	}
	text, permanent := s.Code.String(), s.Code == timestamp.RevocationNotification
	for _, failure := range failures {
		if s.FailInfo.At(int(failure.bit)) == 1 {
			text, permanent = text+": "+failure.words, permanent || failure.permanent
		}
	}
	if len(s.Text) > 0 {
		text += fmt.Sprintf("; it says %.200q", s.Text[0])
	}
	if permanent {
		return permanentError{errors.New(text)}
	}
	return errors.New(text)
}
