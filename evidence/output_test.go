package evidence_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
)

func TestNamedBlocksComeFirstAndTheRestAsUsual(t *testing.T) {
	doc, err := evidence.Parse([]byte(`{"title": "T", "output": {"order": ["Events", "parties"], "style": "FAX"}}`))
	require.NoError(t, err)
	assert.Equal(t, []evidence.Block{"events", "parties", "facts", "files", "checks", "sections"}, doc.Output.Blocks())
	assert.Equal(t, evidence.Fax, doc.Output.Style)
}

func TestNotApplicableIsReadInEachSpelling(t *testing.T) {
	for _, spelling := range []string{"not_applicable", "Not applicable", "notApplicable", "NOT-APPLICABLE"} {
		doc, err := evidence.Parse([]byte(`{"title": "T", "checks": [{"name": "N", "result": "` + spelling + `"}]}`))
		require.NoError(t, err)
		assert.Equal(t, evidence.NotApplicable, doc.Checks[0].Result)
	}
}

func TestAnUnclearOrderStyleOrTimeIsRefusedWithItsPlace(t *testing.T) {
	for member, want := range map[string][2]string{
		`"output": {"order": ["files", "facts", "files"]}`:                                      {"/output/order", `"files" twice`},
		`"output": {"order": ["timeline"]}`:                                                     {"/output/order/0", "none of facts, parties"},
		`"output": {"order": ["facts", "parties", "files", "checks", "events", "sections", 1]}`: {"/output/order/6", "more than the 6 blocks"},
		`"output": {"style": "print"}`:                                                          {"/output/style", "none of screen, fax"},
		`"facts": [{"label": "L", "time": "2026-03-04T09:30:00"}]`:                              {"/facts/0/time", "no offset"},
		`"facts": [{"label": "L", "time": "2026-03-04T09:30:00Z", "value": 1}]`:                 {"/facts/0/time", "only one of them"},
	} {
		_, err := evidence.Parse([]byte(`{"title": "T", ` + member + `}`))
		var invalid *evidence.InvalidError
		require.ErrorAs(t, err, &invalid, member)
		require.Len(t, invalid.Errors, 1, member)
		assert.EqualValues(t, want[0], invalid.Errors[0].Pointer)
		assert.Contains(t, invalid.Errors[0].Detail, want[1])
	}
}
