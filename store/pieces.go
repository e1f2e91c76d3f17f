package store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
)

// PieceBytes is the most that one statement carries of a file. Whoever writes next waits for no more than that,
// and a slow link to the database moves it well within the timeouts.
const PieceBytes = 256 << 10

var piecePadding = make([]byte, pageBytes) // see the table

// pieces keeps an object in the database. Each piece takes its client's turn at the writer.
type pieces struct {
	*Store
	of object
}

func (p pieces) Write(ctx context.Context, _ string, _ int64, content io.Reader) error {
	o := p.of
	by := flow{committing, o.clientID}
	if o.role == roleDocument {
		by.kind = accepting
	}
	return eachPiece(o, content, func(position int64, piece []byte) error {
		return p.writeFor(ctx, clientWrite{flow: by, bytes: int64(len(piece))}, func(tx session) error {
			if err := o.advance(ctx, tx, "announced"); err != nil {
				return err
			}
			return insertPiece(ctx, tx, o, position, piece)
		})
	})
}

func eachPiece(o object, content io.Reader, use func(position int64, piece []byte) error) error {
	buffer := make([]byte, min(o.size, PieceBytes))
	for offset := int64(0); offset < o.size; offset += PieceBytes {
		piece := buffer[:min(o.size-offset, PieceBytes)]
		if _, err := io.ReadFull(content, piece); err != nil {
			return err
		}
		if err := use(offset/PieceBytes, piece); err != nil {
			return err
		}
	}
	return nil
}

func insertPiece(ctx context.Context, tx session, o object, position int64, piece []byte) error {
	_, err := tx.exec(ctx, `INSERT INTO pieces (name, position, padding, content) VALUES ($1, $2, $3, $4)`,
		o.name, position, piecePadding, piece)
	return err
}

// keepInPieces stores a whole object in one transaction, for a database that nobody is serving from.
func keepInPieces(ctx context.Context, tx session, o object, content io.Reader) error {
	if err := o.put(ctx, tx, "kept"); err != nil {
		return err
	}
	return eachPiece(o, content, func(position int64, piece []byte) error { return insertPiece(ctx, tx, o, position, piece) })
}

func (p pieces) Delete(ctx context.Context, name string) error {
	positions, err := queryAll(ctx, p.db.reader(), scanValue[int64], `SELECT position FROM pieces WHERE name = $1`, name)
	for i := 0; i < len(positions) && err == nil; i++ {
		err = p.db.writeFor(ctx, erasureOf(p.of.clientID, min(p.of.size, PieceBytes)), func(tx session) error {
			_, err := tx.exec(ctx, `DELETE FROM pieces WHERE name = $1 AND position = $2`, name, positions[i])
			return err
		})
	}
	return err
}

func (p pieces) Open(ctx context.Context, name string, offset int64) (io.ReadCloser, error) {
	var piece bytes.Buffer
	return io.NopCloser(readerFunc(func(into []byte) (int, error) {
		if piece.Len() == 0 {
			err := p.db.readBlob(ctx, &piece, `SELECT content FROM pieces WHERE name = $1 AND position = $2`, name, offset/PieceBytes)
			if errors.Is(err, ErrNotFound) {
				return 0, fs.ErrNotExist
			} else if err != nil {
				return 0, err
			}
			piece.Next(int(offset % PieceBytes))
			offset += int64(piece.Len())
		}
		return piece.Read(into)
	})), nil
}

type readerFunc func([]byte) (int, error)

func (r readerFunc) Read(p []byte) (int, error) { return r(p) }
