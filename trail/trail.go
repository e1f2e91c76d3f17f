// Package trail writes a log line for each erasure, hold and release, and reads those lines back after a restore.
package trail

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Action is what was done to a piece of evidence.
type Action string

// The actions.
const (
	Erase   Action = "erase"
	Hold    Action = "hold"
	Release Action = "release"
)

// Expiry stands in the place of a credential for what the service erased by itself.
const Expiry = "expiry"

// Entry is one line of the trail. It holds no facts.
type Entry struct {
	Action     Action
	EvidenceID string
	At         time.Time

	// These are for people, and are not read back.
	Client, Credential, RequestID string
}

// Log writes the entry whatever the log's level, since a restore depends on it.
func Log(ctx context.Context, log *slog.Logger, e Entry) {
	line := slog.NewRecord(time.Now(), slog.LevelInfo, "trail", 0)
	line.AddAttrs(slog.String("action", string(e.Action)), slog.String("evidence_id", e.EvidenceID),
		slog.String("at", e.At.UTC().Format(time.RFC3339Nano)), slog.String("client", e.Client), slog.String("credential", e.Credential))
	if e.RequestID != "" {
		line.AddAttrs(slog.String("request_id", e.RequestID))
	}
	_ = log.Handler().Handle(ctx, line) // there is nowhere else to tell of a log that fails
}

// A line may be JSON or text, and a collector may have put something before it. Only its first "msg" is the log's own.
var (
	message = regexp.MustCompile(`(?:"msg":"|\bmsg=)(trail[" ])?`)
	fields  = regexp.MustCompile(`\b(action|evidence_id|at)(?:":\s*"|=)([\w:.-]+)`)
)

// Read returns the entries of a log, in its order, and passes over all other lines. It refuses a text in which it knows
// no line, since that may be a log in another form, whose holds would be lost.
func Read(log io.Reader) (entries []Entry, err error) {
	lines, known, blank := bufio.NewReader(log), false, true
	for number := 1; err == nil; number++ {
		var line string
		line, err = lines.ReadString('\n')
		first := message.FindStringSubmatch(line)
		known, blank = known || first != nil, blank && strings.TrimSpace(line) == ""
		if first == nil || first[1] == "" {
			continue
		}
		entry, ok := parse(line)
		if !ok {
			return nil, fmt.Errorf("line %d is of the trail, but is cut short or garbled", number)
		}
		entries = append(entries, entry)
	}
	switch {
	case !errors.Is(err, io.EOF):
		return nil, err
	case !known && !blank:
		return nil, errors.New("no line of it is as the service writes them: unpack it, or have its collector print the lines themselves, as 'docker logs' does")
	}
	return entries, nil
}

func parse(line string) (entry Entry, ok bool) {
	values := map[string]string{}
	for _, field := range fields.FindAllStringSubmatch(line, 3) { // they come before any name that an operator chose
		values[field[1]] = field[2]
	}
	at, err := time.Parse(time.RFC3339Nano, values["at"])
	entry = Entry{Action: Action(values["action"]), EvidenceID: values["evidence_id"], At: at}
	return entry, err == nil && entry.EvidenceID != "" && (entry.Action == Erase || entry.Action == Hold || entry.Action == Release)
}

// Outcomes returns the entry that decides each piece of evidence, by its id: the first erasure, or else the last change.
// Entries from several logs may come in any order. Of a hold and a release at one instant, the hold counts.
func Outcomes(entries []Entry) map[string]Entry {
	outcomes := map[string]Entry{}
	for _, entry := range slices.SortedFunc(slices.Values(entries), func(a, b Entry) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(b.Action, a.Action))
	}) {
		if outcomes[entry.EvidenceID].Action != Erase {
			outcomes[entry.EvidenceID] = entry
		}
	}
	return outcomes
}
