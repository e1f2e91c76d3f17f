package cms

import (
	"encoding/asn1"
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/require"
)

// spellings gives BER and its DER, or nothing for what is malformed.
var spellings = map[string]string{
	"3003020107":                       "3003020107",
	"30800201070000":                   "3003020107",
	"30840000000402810107":             "3003020107",
	"308030800000040200000000":         "3006300004020000",
	"24800401aa24800401bb000004000000": "0402aabb",
	"a00524030401aa":                   "a0030401aa",
	"3080020107":                       "",
	"04800000":                         "",
	"24800201070000":                   "",
	"30020000":                         "",
	"3002308000000000":                 "",
	"300402030102":                     "",
	"0489010000000000000001aa":         "",
	"1f0100":                           "",
}

func TestBERIsSpelledAsDER(t *testing.T) {
	for ber, want := range spellings {
		input, err := hex.DecodeString(ber)
		require.NoError(t, err)
		der, rest, ok := toDER(input)
		if require.Equal(t, want != "", ok, ber); ok {
			require.Equal(t, want, hex.EncodeToString(der))
			require.Empty(t, rest)
		}
	}
}

func FuzzBER(f *testing.F) {
	for ber := range spellings {
		input, _ := hex.DecodeString(ber)
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, ber []byte) {
		der, _, ok := toDER(ber)
		if !ok {
			return
		}
		rest, err := asn1.Unmarshal(der, new(asn1.RawValue))
		require.NoError(t, err)
		require.Empty(t, rest)
		again, _, ok := toDER(der)
		require.True(t, ok)
		require.Equal(t, der, again)
	})
}
