package store

import (
	"context"
	"encoding/json/v2"
)

// Labels are what evidence is known by, beside its reference. They are facts, which erasure removes.
type Labels struct {
	Title string   `json:"title,omitzero"` // its beginning, and only without a reference: it names a download
	Tags  []string `json:"tags,omitempty"` // each once
}

func (l *Labels) encode() ([]byte, error) {
	if l.Title == "" && len(l.Tags) == 0 {
		return nil, nil
	}
	return json.Marshal(l)
}

func (l *Labels) decode(stored []byte) error {
	if len(stored) == 0 {
		return nil
	}
	return json.Unmarshal(stored, l)
}

// forEachTag runs a statement with the client, each tag's digest and the evidence.
func (l *Labels) forEachTag(ctx context.Context, tx session, statement, clientID, evidenceID string) error {
	for _, tag := range l.Tags {
		if _, err := tx.exec(ctx, statement, clientID, digest(tag), evidenceID); err != nil {
			return err
		}
	}
	return nil
}

const (
	insertTag = `INSERT INTO tags (client_id, digest, evidence_id) VALUES ($1, $2, $3)`
	deleteTag = `DELETE FROM tags WHERE client_id = $1 AND digest = $2 AND evidence_id = $3`
)
