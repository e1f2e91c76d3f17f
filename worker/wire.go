package worker

import (
	"bytes"
	"crypto/sha256"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"

	"vidimus/pdf"
)

// order is a job on its way to a worker.
type order struct {
	Job      Job
	LogoSize int
}

// answer is the outcome of an order on its way back.
type answer struct {
	Result  Result
	Failure *failure
}

// failure is an error that a worker reported.
type failure struct {
	Message        string
	Unfit, Crashed bool
	TooLarge       *pdf.TooLargeError
}

func (f *failure) Error() string { return f.Message }

func (f *failure) Unwrap() error {
	if f.TooLarge == nil {
		return nil
	}
	return f.TooLarge
}

func (f *failure) Is(target error) bool {
	return (f.Unfit || f.TooLarge != nil) && target == ErrUnfit || f.Crashed && target == ErrCrashed
}

var errGarbled = errors.New("a message in Redis is garbled")

func encodeOrder(job Job) ([][]byte, error) {
	logo, source := job.Brand.Logo, job.Source
	job.Brand.Logo, job.Source, job.Document = nil, nil, nil
	return encode(order{job, len(logo)}, logo, source)
}

func decodeOrder(message []byte) (Job, error) {
	o, files, err := decode[order](message)
	if err != nil || o.LogoSize < 0 || o.LogoSize > len(files) {
		return Job{}, errGarbled
	}
	o.Job.Brand.Logo, o.Job.Source, o.Job.Document = nil, files[o.LogoSize:], nil
	if o.LogoSize > 0 {
		o.Job.Brand.Logo = files[:o.LogoSize:o.LogoSize]
	}
	return o.Job, nil
}

func encodeAnswer(result Result, err error) ([][]byte, error) {
	if err != nil {
		f := &failure{Message: err.Error(), Unfit: errors.Is(err, ErrUnfit), Crashed: errors.Is(err, ErrCrashed)}
		f.TooLarge, _ = errors.AsType[*pdf.TooLargeError](err)
		return encode(answer{Failure: f})
	}
	file := result.PDF
	result.PDF = nil
	return encode(answer{Result: result}, file)
}

func decodeAnswer(message []byte) (Result, error) {
	a, file, err := decode[answer](message)
	switch {
	case err != nil:
		return Result{}, err
	case a.Failure != nil:
		return Result{}, a.Failure
	case sha256.Sum256(file) != a.Result.SHA256:
		return Result{}, errors.New("the worker's PDF does not match its digest")
	}
	a.Result.PDF = file
	return a.Result, nil
}

// An error message may hold any bytes.
var wireOptions = json.JoinOptions(jsonv1.FormatDurationAsNano(true), jsontext.AllowInvalidUTF8(true))

// encode returns the parts of a message: a line of JSON, and then the files as they are.
func encode[Header order | answer](header Header, files ...[]byte) ([][]byte, error) {
	line, err := json.Marshal(header, wireOptions)
	if err != nil {
		return nil, fmt.Errorf("encoding a message for Redis: %w", err)
	}
	return append([][]byte{append(line, '\n')}, files...), nil
}

func decode[Header order | answer](message []byte) (header Header, files []byte, err error) {
	line, files, found := bytes.Cut(message, []byte{'\n'})
	if !found || json.Unmarshal(line, &header, wireOptions) != nil {
		return header, nil, errGarbled
	}
	return header, files, nil
}
