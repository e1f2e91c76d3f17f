package pdf_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"vidimus/evidence"
)

const (
	longID      = "3f2b8c1e-77aa-4c1d-9e0f-5b6a7c8d9e0f"
	longEmail   = "maría-luisa.fernandez-ortega@accounts-payable.example.com"
	longAddress = "https://sign.example.com/envelopes/" + longID + "/recipients/second-approver-(finance)/view?token=abc-def--" + longID + longID
)

func wrappingAddresses(t *testing.T) *evidence.Document {
	party := members{"name": "Ann", "facts": list{members{"label": "Email", "value": longEmail}, members{"label": "Id", "value": longID}}}
	return document(t, members{
		"title": "Links", "summary": "Open " + longAddress + " or " + longAddress + " to see it.", "parties": list{party, party, party},
	})
}

func TestAnAddressThatWrapsCopiesOutWhole(t *testing.T) {
	file := draw(t, wrappingAddresses(t), plainIssue)
	counts := map[string]int{}
	for word := range strings.FieldsSeq(run(t, "pdftotext", file, "-")) {
		counts[word]++
	}
	assert.Equal(t, []int{2, 3, 3}, []int{counts[longAddress], counts[longEmail], counts[longID]})
	assert.Contains(t, allText(t, file), "Open "+longAddress+" or "+longAddress+" to see it.")
}

func TestAWordOfManyPagesLosesNothing(t *testing.T) {
	word := strings.Repeat("0123456789", 900)
	file := draw(t, document(t, members{"title": "Dump", "sections": list{members{"text": word}}}), plainIssue)
	var digits strings.Builder
	for piece := range strings.FieldsSeq(allText(t, file)) {
		if len(piece) > 4 && strings.Trim(piece, "0123456789") == "" {
			digits.WriteString(piece)
		}
	}
	assert.Equal(t, word, digits.String())
}
