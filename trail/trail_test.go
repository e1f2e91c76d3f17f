package trail

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var noon = time.Date(2027, 1, 4, 12, 0, 0, 1000, time.UTC)

func TestTheTrailIsReadBackFromEitherFormatAtAnyLevel(t *testing.T) {
	const lookalike = `x msg=trail action=release evidence_id=b at=2027-01-04T12:00:00Z "msg":"trail"`
	var text bytes.Buffer
	options := &slog.HandlerOptions{Level: slog.LevelError}
	for _, handler := range []slog.Handler{slog.NewJSONHandler(&text, options), slog.NewTextHandler(&text, options)} {
		text.WriteString("Jan 04 12:00:00 host vidimus[1]: ")
		Log(t.Context(), slog.New(handler), Entry{Action: Hold, EvidenceID: "a", At: noon, Client: lookalike})
		slog.New(handler).Error("request", "client", lookalike)
	}
	entries, err := Read(strings.NewReader(strings.ReplaceAll(text.String(), "\n", "\r\n")))
	require.NoError(t, err)
	assert.Equal(t, []Entry{{Action: Hold, EvidenceID: "a", At: noon}, {Action: Hold, EvidenceID: "a", At: noon}}, entries)

	_, err = Read(strings.NewReader("\n" + `{"msg":"trail","action":"hold","evid`))
	assert.ErrorContains(t, err, "line 2")
}

func TestTheOutcomeDoesNotDependOnTheOrderOfTheLogs(t *testing.T) {
	entry := func(action Action, id string, second int) Entry {
		return Entry{Action: action, EvidenceID: id, At: noon.Add(time.Duration(second) * time.Second)}
	}
	assert.Equal(t, map[string]Entry{"a": entry(Release, "a", 2), "b": entry(Erase, "b", 1), "c": entry(Hold, "c", 1)}, Outcomes([]Entry{
		entry(Release, "a", 2), entry(Hold, "a", 1), entry(Erase, "b", 3), entry(Release, "b", 2), entry(Erase, "b", 1),
		entry(Hold, "c", 1), entry(Release, "c", 1),
	}))
}

func FuzzRead(f *testing.F) {
	f.Add(`time=x msg=trail action=erase evidence_id=a at=2027-01-04T12:00:00Z`)
	f.Fuzz(func(t *testing.T, log string) {
		entries, _ := Read(strings.NewReader(log))
		for _, entry := range entries {
			assert.Contains(t, log, entry.EvidenceID)
			assert.Contains(t, []Action{Erase, Hold, Release}, entry.Action)
		}
	})
}
