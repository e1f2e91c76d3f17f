package stages

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"os"
	"time"

	"vidimus/admission"
	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/rig"
	"vidimus/store"
	"vidimus/worker"
)

// measureStore takes the two durable commits of a call on SQLite. With one caller, no commit is shared.
func measureStore(ctx context.Context, r *rig.Rig, source []byte, result worker.Result) (measure.Cost, error) {
	dir, err := r.Folder()
	if err != nil {
		return measure.Cost{}, err
	}
	defer os.RemoveAll(dir)
	record, err := store.Open(ctx, dir, "")
	if err != nil {
		return measure.Cost{}, err
	}
	client, _, err := record.AddClient(ctx, "shop", store.Settings{})
	if err != nil {
		return measure.Cost{}, errors.Join(err, record.Close())
	}
	seal := store.Seal{SHA256: result.SHA256[:], Size: int64(len(result.PDF)), Pages: result.Pages, SignedAt: result.SignedAt, Level: result.Level}
	costs, err := measure.Stages(r.Period/2, func(lap measure.Lap) error {
		now, key := time.Now(), rand.Text()
		submission := store.Submission{ID: record.NewID(now), Reference: key, Fingerprint: sha256.Sum256([]byte(key)), Document: source}
		call := &store.Call{
			Key: store.NewKey(client.ID, key), ID: record.NewID(now), Price: 1, ExpiresAt: now.Add(time.Hour), FrontID: "front", Lease: key,
			Items: []store.Item{{ID: submission.ID}}, Load: admission.Load{Documents: 1, Bytes: int64(len(source))},
		}
		lap("")
		defer lap("store")
		if err := record.Accept(ctx, call, []store.Submission{submission}, now); err != nil {
			return err
		}
		return record.Commit(ctx, store.Settlement{Call: call, At: now, Sealed: []*store.SealedPDF{{ID: submission.ID, PDF: result.PDF, Seal: seal}}})
	})
	return costs["store"], errors.Join(err, record.Close())
}
