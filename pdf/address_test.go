package pdf_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

func TestAnAddressThatWrapsCopiesOutWhole(t *testing.T) {
	const (
		id      = "3f2b8c1e-77aa-4c1d-9e0f-5b6a7c8d9e0f"
		email   = "maría-luisa.fernandez-ortega@accounts-payable.example.com"
		address = "https://sign.example.com/envelopes/" + id + "/recipients/second-approver-(finance)/view?token=abc-def--" + id + id
	)
	party := members{"name": "Ann", "facts": list{members{"label": "Email", "value": email}, members{"label": "Id", "value": id}}}
	file := draw(t, document(t, members{
		"title": "Links", "summary": "Open " + address + " or " + address + " to see it.", "parties": list{party, party, party},
	}), plainIssue)

	counts := map[string]int{}
	for word := range strings.FieldsSeq(run(t, "pdftotext", file, "-")) {
		counts[word]++
	}
	assert.Equal(t, []int{2, 3, 3}, []int{counts[address], counts[email], counts[id]})
	assert.Contains(t, allText(t, file), "Open "+address+" or "+address+" to see it.")
	require.NoError(t, testenv.CheckConformance(t, file))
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
