package typeset

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var addresses = []string{
	"https://sign.example.com/envelopes/3f2b8c1e-77aa-4c1d-9e0f-5b6a7c8d9e0f/second-approver/view?token=abc-def--ghi",
	"maria-luisa.fernandez-ortega@accounts-payable.example.com",
	"3f2b8c1e-77aa-4c1d-9e0f-5b6a7c8d9e0f",
	"արամ-խաչատրյան@accounts-payable.example.com",
}

func TestAnAddressLosesNoHyphenWhereverItWraps(t *testing.T) {
	s := begin(t, "en")
	for _, address := range addresses {
		for width := 20.0; width < 300; width++ {
			for _, line := range wrap(s, "Open "+address+" - now", width) {
				assert.False(t, strings.HasSuffix(strings.TrimSpace(line), "-") && strings.Trim(line, "- ") != "", "%q at %g", line, width)
			}
		}
	}
}
