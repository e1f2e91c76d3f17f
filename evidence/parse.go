package evidence

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/language"
)

// Parse reads one document from its JSON and its parts, and makes every check. It fails with a *SyntaxError or an
// *InvalidError. The document holds on to what it was given, which must not be changed afterwards.
//
// With parts it has no Source and no Fingerprint, which would cost a copy and a second hash of each. A document
// that is to be stored comes from [SourceOf] and [Read].
func Parse(body []byte, parts ...Part) (*Document, error) {
	in := source{json: body}
	for _, sent := range parts {
		if err := in.add(&part{Part: sent}); err != nil {
			return nil, err
		}
	}
	request, err := readDocument(in)
	if err == nil {
		err = request.Check(context.Background())
	}
	if err != nil {
		return nil, err
	}
	doc := request.Documents[0]
	if len(parts) > 0 {
		doc.Fingerprint = Digest{}
	}
	return doc, nil
}

// Read reads one document from what [SourceOf] returns, or from a document's Source, as a batch of one.
// It leaves the costly checks to [Batch.Check].
func Read(body []byte) (*Batch, error) {
	in, err := openSource(body)
	if err != nil {
		return nil, err
	}
	return readDocument(in)
}

func readDocument(in source) (*Batch, error) {
	doc, checks, err := parse(in, MaxDepth, documentShape)
	if err != nil {
		return nil, err
	}
	return &Batch{Documents: []*Document{doc}, Fingerprint: doc.Fingerprint, checks: checks}, nil
}

// ReadBatch reads {"documents": […]} as Read reads one document. The pointers of its errors start at the batch.
func ReadBatch(body []byte) (*Batch, error) {
	in, err := openSource(body)
	if err != nil {
		return nil, err
	}
	batch, checks, err := parse(in, MaxDepth+batchDepth, batchShape)
	if err != nil {
		return nil, err
	}
	batch.checks = checks
	return &batch, nil
}

// batchDepth is how many levels a batch puts around its documents.
const batchDepth = 2

func parse[T any](in source, maxDepth int, s shape[T]) (value T, checks []pendingCheck, err error) {
	if err := checkCellCount(in, maxDepth, s); err != nil {
		return value, nil, err
	}
	p := newParser(in, maxDepth)
	defer p.release()
	p.next()
	s.read(p, &value)
	return value, p.checks, p.finish()
}

// checkCellCount reads a body that may have too many cells once without keeping them, since by the time that the
// limit is passed they would take three times the memory of the largest body.
func checkCellCount[T any](in source, maxDepth int, s shape[T]) error {
	if len(in.json) < 2*MaxRequestCells || bytes.Count(in.json, []byte(",")) < MaxRequestCells {
		return nil
	}
	p := newParser(in, maxDepth)
	defer p.release()
	p.countsOnly = true
	p.next()
	if s.read(p, new(T)); !p.stopped {
		return nil
	}
	return p.finish()
}

// parser makes a Document, its evidence.json and its fingerprint in one pass over the tokens.
type parser struct {
	tokens
	json  []byte          // the current document's evidence.json so far
	given []given         // the members met so far in each open object
	texts strings.Builder // the block that the next text is cut from
	row   []Value         // the table row being read
	cells []Value         // the block that the next row is cut from

	countsOnly bool // no cell is kept, and no value is copied into evidence.json

	document      *Document // the current one
	documentParts []*part   // those that it uses

	checks      []pendingCheck  // to be made once the request is known to be within its limits
	shown       *shownPDFs      // nil until there is one
	imageCounts map[Digest]bool // the current document's images that have been counted

	rows, requestRows, requestCells, requestLines, requestPixels int
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// maxPooledBytes keeps the buffers that a large request has grown out of the pool.
const maxPooledBytes = 256 << 10

func newParser(in source, maxDepth int) *parser {
	p := parsers.Get().(*parser)
	p.reset(in, maxDepth)
	return p
}

func (p *parser) release() {
	if len(p.body) > maxPooledBytes {
		return
	}
	clear(p.row[:cap(p.row)])
	*p = parser{
		tokens: tokens{decoder: p.decoder, canonical: p.canonical, unquoted: p.unquoted},
		json:   p.json[:0], given: p.given[:0], row: p.row,
	}
	parsers.Put(p)
}

// keep returns the current token's text as a string. Strings are cut from blocks, since most are a few bytes long.
func (p *parser) keep() string {
	p.tallyLines()
	text := p.text
	if p.texts.Cap()-p.texts.Len() < len(text) {
		const blockSize = 4 << 10
		p.texts = strings.Builder{}
		p.texts.Grow(max(len(text), min(blockSize, len(p.body))))
	}
	start := p.texts.Len()
	p.texts.Write(text)
	return p.texts.String()[start:]
}

// echo copies the current scalar into evidence.json as it was written.
func (p *parser) echo() {
	if p.countsOnly {
		return
	}
	// Most large bodies are large for a content, which is not copied. The others get all their room in one step.
	if len(p.json) > maxPooledBytes {
		p.json = slices.Grow(p.json, len(p.raw)+len(p.body)-p.offset())
	}
	p.json = append(p.json, p.raw...)
}

// separate puts a comma into evidence.json, unless an object or an array has just begun.
func (p *parser) separate() {
	if last := p.json[len(p.json)-1]; last != '{' && last != '[' {
		p.json = append(p.json, ',')
	}
}

// asDocument wraps the reading of a document's members with what is kept about the whole.
func asDocument(members shape[Document]) shape[*Document] {
	return shape[*Document]{schema: members.schema, read: func(p *parser, into **Document) {
		doc := &Document{Language: language.English, Zone: time.UTC, Paper: A4}
		*into = doc
		outer, start, earlier, earlierPixels := len(p.json), p.offset()-1, p.tallied(), p.requestPixels
		p.rows, p.imageCounts, p.document, p.documentParts = 0, nil, doc, nil
		members.read(p, doc)
		if !p.stopped && len(p.errs) == 0 {
			written := p.body[start:p.offset():p.offset()]
			switch inBatch := len(p.canonical.open) > 0; {
			case p.documentParts == nil:
				doc.Source = written
			case inBatch:
				doc.Source = pack(written, p.documentParts)
			default:
				doc.Source = p.source.packed
			}
			doc.JSON = bytes.Clone(p.json[outer:])
			doc.Fingerprint = p.canonical.digest()
			doc.Cost = doc.Output.costWithin(costOfBytes(written, doc.JSON)+p.tallied()-earlier, p.requestPixels-earlierPixels)
		}
		p.json = p.json[:outer]
	}}
}
