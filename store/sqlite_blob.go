package store

import (
	"bytes"
	"context"
	sqldriver "database/sql/driver"
	"fmt"
	"sync"
	"sync/atomic"

	driver "modernc.org/sqlite"
)

// The driver allocates a copy of each blob in a result, but lends a function its arguments. So copy_to(handle, blob)
// appends a blob to the buffer with that handle.
var (
	blobBuffers    sync.Map // handle → *bytes.Buffer
	lastBlobHandle atomic.Int64
)

func init() {
	driver.MustRegisterFunction("copy_to", &driver.FunctionImpl{
		NArgs: 2, VolatileArgs: true,
		Scalar: func(_ *driver.FunctionContext, args []sqldriver.Value) (sqldriver.Value, error) {
			into, known := blobBuffers.Load(args[0])
			blob, found := args[1].([]byte)
			if known && found {
				into.(*bytes.Buffer).Write(blob)
			}
			return found, nil
		},
	})
}

func (s *sqlite) readBlob(ctx context.Context, into *bytes.Buffer, query string, args ...any) error {
	handle := lastBlobHandle.Add(1)
	blobBuffers.Store(handle, into)
	defer blobBuffers.Delete(handle)
	found, err := queryValue[bool](ctx, s.reader(), fmt.Sprintf(`SELECT copy_to($%d, (%s))`, len(args)+1, query), append(args, handle)...)
	if err == nil && !found {
		return ErrNotFound
	}
	return err
}
