package cms

import (
	"crypto"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAttributeCertificatesArePassedOver(t *testing.T) {
	plain, attribute := []byte{0x30, 1, 7, 0x30, 1, 8}, []byte{0xa2, 1, 9}
	require.Equal(t, plain, plainCertificates(plain))
	require.Equal(t, plain, plainCertificates(slices.Concat(plain, attribute)))
}

func TestDigestsAgreeWithHashingAfresh(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := rapid.SliceOfN(rapid.Byte(), 0, 400).Draw(t, "file")
		var digests Digests
		for range 6 {
			hash := rapid.SampledFrom([]crypto.Hash{crypto.SHA256, crypto.SHA384, crypto.SHA512}).Draw(t, "hash")
			start, rest := file[:rapid.IntRange(0, len(file)).Draw(t, "length")], rapid.SliceOf(rapid.Byte()).Draw(t, "rest")
			require.Equal(t, Sum(hash, start, rest), digests.Sum(hash, start, rest))
		}
	})
}
