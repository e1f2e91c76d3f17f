package evidence_test

import (
	"cmp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"vidimus/evidence"
)

func eventAt(at, zone string) string {
	return titled(`"time_zone":"` + zone + `","events":[{"action":"a","at":` + at + `}]`)
}

func printed(doc *evidence.Document) string { return string(doc.Events[0].At.Append(nil, doc.Zone)) }

func TestTimesArePrintedInTheZone(t *testing.T) {
	for sent, want := range map[string]string{
		"2026-03-04T09:30:00+01:00":           "2026-03-04 09:30:00 +01:00",
		"2026-03-04 09:30:00+0100":            "2026-03-04 09:30:00 +01:00",
		"2026-03-04 09:30:00+01":              "2026-03-04 09:30:00 +01:00",
		"2026-03-04 03:00:00 -0530":           "2026-03-04 09:30:00 +01:00",
		"2026-03-04t08:30:00z":                "2026-03-04 09:30:00 +01:00",
		" 2026-03-04 08:30:00 UTC ":           "2026-03-04 09:30:00 +01:00",
		"2026-03-04T08:30Z":                   "2026-03-04 09:30:00 +01:00",
		"2026-03-04T08:30:00,250Z":            "2026-03-04 09:30:00.250 +01:00",
		"2026-03-04T08:30:00.000Z":            "2026-03-04 09:30:00.000 +01:00",
		"2026-03-04T08:30:59.999999999999Z":   "2026-03-04 09:30:59.999999999999 +01:00",
		"2026-10-25T00:30:00Z":                "2026-10-25 02:30:00 +02:00", // the hour that comes twice
		"2026-10-25T01:30:00Z":                "2026-10-25 02:30:00 +01:00",
		"2016-12-31T23:59:60.5Z":              "2017-01-01 00:59:60.5 +01:00",
		"1880-01-01T00:00:00Z":                "1880-01-01 00:49:56 +00:49:56",
		"2024-02-29T23:59:59.123456789-00:00": "2024-03-01 00:59:59.123456789 +01:00",
	} {
		assert.Equal(t, want, printed(parse(t, eventAt(`"`+sent+`"`, "Europe/Rome"))), sent)
	}
}

func TestAZoneMayFollowTheOffset(t *testing.T) {
	for _, sent := range []string{
		"2026-10-25T02:30:00+02:00[Europe/Paris]",
		"2026-10-25T02:30+02[!Europe/Paris][u-ca=hebrew]",
		"2026-10-25T00:30Z[UTC]",
		"2026-10-25T00:30Z[Europe/Paris]",
		"2026-10-25T00:30-00:00[!Europe/Paris]",
		"2026-10-25T00:30Z[Africa/Abidjan]",
		"2026-10-25T06:00+05:30[+05:30]",
		"2026-10-25T01:30+01:00[GMT+01:00]",
		"2026-10-24T21:30-03:00[Etc/GMT+3]",
		"2026-10-25 00:30:00 +0000 UTC",
		"2026-10-25 02:30:00 +0200 CEST m=+0.000012345",
		"2026-10-25 08:30:00 +0800 CST",
		"2026-10-24 18:30:00 -0600 CST",
		"2026-10-25 10:30:00 +1000 ChST",
		"2026-10-24 21:30:00 -0300 -03",
		"2026-10-25 06:15:00 +0545 +0545",
		"2026-10-25 02:30:00 +02:00 Europe/Paris",
	} {
		assert.Equal(t, "2026-10-25 00:30:00 +00:00", printed(parse(t, eventAt(`"`+sent+`"`, "UTC"))), sent)
	}
}

func TestAmbiguousTimesAreRefused(t *testing.T) {
	for sent, cause := range map[string]string{
		`"2026-03-04T09:30:00"`:                  "has no offset",
		`"2026-03-04 09:30:00.5"`:                "has no offset",
		`"2026-03-04"`:                           "no time of day",
		`"03/04/2026"`:                           "day and month could be swapped",
		`"3.4.2026 09:30 +01:00"`:                "day and month could be swapped",
		`1772613000`:                             "bare number",
		`"1772613000.5"`:                         "bare number",
		`"0001-01-01T00:00:00Z"`:                 "never set",
		`"0001-01-01T00:00:00"`:                  "never set",
		`"2026-03-04 09:30:00 IST"`:              "abbreviation",
		`"2026-03-04T09:30:00 01:00"`:            "offset from UTC",
		`"2026-03-04T09:30:00+24:00"`:            "offset from UTC",
		`"2026-03-04T09:30:00+01:00Z"`:           "offset from UTC",
		`"2026-03-04T09:30+01:00[Europe/Rome"`:   "more after its offset",
		`"2026-07-04T09:30+01:00[Europe/Rome]"`:  "disagrees with its zone, which is at +02:00",
		`"2026-03-29T02:30+01:00[Europe/Rome]"`:  "disagrees with its zone", // the hour that is skipped
		`"2026-03-04T09:30Z[Europe/Roma]"`:       "not the IANA name",
		`"2026-03-04T09:30+00:00[Europe/Rome]"`:  "disagrees with its zone",
		`"2026-03-04T09:30+01:00[+02:00]"`:       "disagrees with its zone",
		`"2026-03-04 09:30:00 +0100 -03"`:        "disagrees with its zone",
		`"2026-03-04 09:30:00 +0100 Asia/Tokyo"`: "disagrees with its zone",
		`"2026-03-04T09:30+01:00[Europe/Roma]"`:  "not the IANA name",
		`"2026-03-04 09:30:00 +0100 PM"`:         "not the IANA name",
		`"2026-03-04T09:30[Europe/Rome]"`:        "offset from UTC",
		`"2026-02-29T09:30:00Z"`:                 "that exists",
		`"2026-13-01T09:30:00Z"`:                 "that exists",
		`"2026-03-04T24:00:00Z"`:                 "that exists",
		`"2026-03-04T09:30:60Z"`:                 "that exists",
		`"2026-03-04T09:30:00.Z"`:                "not a time",
		`"yesterday"`:                            "not a time",
		`""`:                                     "not a time",
		`true`:                                   "not a boolean",
	} {
		errs := refuse(t, eventAt(sent, "UTC"))
		require.Len(t, errs, 1, sent)
		assert.Equal(t, "/events/0/at", errs[0].Pointer)
		assert.Contains(t, errs[0].Detail, cause, sent)
		assert.Contains(t, errs[0].Detail, `"2026-03-04T09:30:00+01:00"`, "an example")
	}
}

func TestTimesAgreeWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		instant := time.Unix(rapid.Int64Range(0, 1<<35).Draw(t, "seconds"), rapid.Int64Range(0, 999_999_999).Draw(t, "nanoseconds"))
		local := instant.In(time.FixedZone("", 60*rapid.IntRange(-14*60, 14*60).Draw(t, "offset")))
		sent := rapid.SampledFrom([]string{local.Format(time.RFC3339Nano), local.String()}).Draw(t, "spelling")
		doc, err := evidence.Parse([]byte(eventAt(`"`+sent+`"`, "America/St_Johns")))
		require.NoError(t, err)
		assert.Equal(t, instant.In(doc.Zone).Format("2006-01-02 15:04:05.999999999 -07:00"), printed(doc))
	})
}

func TestTimesCompare(t *testing.T) {
	at := func(clock string) evidence.Time {
		return parse(t, eventAt(`"2016-12-31T`+clock+`"`, "UTC")).Events[0].At
	}
	rising := []string{"23:59:58.9Z", "23:59:59Z", "23:59:59.09Z", "23:59:59.1Z", "23:59:60Z", "23:00:00-01:00"}
	for i, a := range rising {
		for j, b := range rising {
			assert.Equal(t, cmp.Compare(i, j), at(a).Compare(at(b)), "%s against %s", a, b)
		}
	}
	assert.Zero(t, at("10:00:00.50Z").Compare(at("11:00:00.5+01")))
}
