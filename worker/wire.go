package worker

import (
	"bytes"
	"crypto/sha256"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
)

// order is a job on its way to a worker.
type order struct {
	Attempt  string
	ReplyTo  string // the front's channel
	Job      Job
	LogoSize int
}

// answer is the outcome of an order on its way back.
type answer struct {
	Order          [32]byte // digest of the order as the worker received it
	Result         Result
	Error          string
	Unfit, Crashed bool
}

var errGarbled = errors.New("a message in Redis is garbled")

func encodeOrder(o order) ([]byte, error) {
	logo, source := o.Job.Brand.Logo, o.Job.Source
	o.Job.Brand.Logo, o.Job.Source, o.Job.Document, o.LogoSize = nil, nil, nil, len(logo)
	return encode(stageOrdered, o, logo, source)
}

func decodeOrder(message []byte) (order, error) {
	o, files, err := decode[order](stageOrdered, message)
	if err != nil || o.LogoSize < 0 || o.LogoSize > len(files) {
		return order{}, errGarbled
	}
	o.Job.Brand.Logo, o.Job.Source, o.Job.Document = nil, files[o.LogoSize:], nil
	if o.LogoSize > 0 {
		o.Job.Brand.Logo = files[:o.LogoSize:o.LogoSize]
	}
	return o, nil
}

func encodeAnswer(order [32]byte, result Result, failure error) ([]byte, error) {
	if failure != nil {
		return encode(stageAnswered, answer{
			Order: order, Error: failure.Error(), Unfit: errors.Is(failure, ErrUnfit), Crashed: errors.Is(failure, ErrCrashed),
		})
	}
	file := result.PDF
	result.PDF = nil
	return encode(stageAnswered, answer{Order: order, Result: result}, file)
}

// decodeAnswer returns the outcome of exactly that order, and refuses any other's.
func decodeAnswer(order [32]byte, message []byte) (Result, error) {
	a, file, err := decode[answer](stageAnswered, message)
	switch {
	case err != nil:
		return Result{}, err
	case a.Order != order:
		return Result{}, errors.New("the worker's answer belongs to another job")
	case a.Error != "":
		return Result{}, failure{a.Error, a.Unfit, a.Crashed}
	case sha256.Sum256(file) != a.Result.SHA256:
		return Result{}, errors.New("the worker's PDF does not match its digest")
	}
	a.Result.PDF = file
	return a.Result, nil
}

// failure is an error that a worker reported.
type failure struct {
	message        string
	unfit, crashed bool
}

func (f failure) Error() string { return f.message }

func (f failure) Is(target error) bool {
	return f.unfit && target == ErrUnfit || f.crashed && target == ErrCrashed
}

// An error message may hold any bytes.
var wireOptions = json.JoinOptions(jsonv1.FormatDurationAsNano(true), jsontext.AllowInvalidUTF8(true))

// encode writes the stage, a line of JSON, and then the files as they are.
func encode[Header order | answer](stage byte, header Header, files ...[]byte) ([]byte, error) {
	line, err := json.Marshal(header, wireOptions)
	if err != nil {
		return nil, fmt.Errorf("encoding a message for Redis: %w", err)
	}
	return bytes.Join(slices.Concat([][]byte{{stage}, line, {'\n'}}, files), nil), nil
}

func decode[Header order | answer](stage byte, message []byte) (header Header, files []byte, err error) {
	line, files, found := bytes.Cut(message, []byte{'\n'})
	line, staged := bytes.CutPrefix(line, []byte{stage})
	if !found || !staged || json.Unmarshal(line, &header, wireOptions) != nil {
		return header, nil, errGarbled
	}
	return header, files, nil
}
