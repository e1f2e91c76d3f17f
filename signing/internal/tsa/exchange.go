package tsa

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"
	"net/http"
	"time"

	"github.com/digitorus/timestamp"

	"vidimus/signing/internal/cms"
	"vidimus/signing/internal/fetch"
)

// maxSkew is how far a token's time may lie from ours. Past it one clock is wrong, and a file would show two times.
const maxSkew = 5 * time.Minute

// permanentError is a failure that waiting is unlikely to fix: wrong credentials, a wrong URL, tokens that do not verify.
type permanentError struct{ error }

// post sends a request in DER to a server, and returns its answer.
type post func(ctx context.Context, address, contentType string, body []byte) ([]byte, error)

// exchange asks one server for one token (RFC 3161, 2.4 and 3.4).
func (send post) exchange(ctx context.Context, address string, request timestamp.Request) (*cms.Token, error) {
	var random [8]byte // some servers take no longer a nonce
	rand.Read(random[:])
	request.Certificates, request.Nonce = true, new(big.Int).SetBytes(random[:])
	query, err := request.Marshal()
	if err != nil {
		return nil, err
	}
	answer, err := send(ctx, address, "application/timestamp-query", query)
	if status, ok := errors.AsType[*fetch.StatusError](err); ok && status.Code < http.StatusInternalServerError &&
		status.Code != http.StatusTooManyRequests && status.Code != http.StatusRequestTimeout {
		return nil, permanentError{err}
	}
	if err != nil {
		return nil, err
	}
	var response struct {
		Status status
		Token  asn1.RawValue `asn1:"optional"`
	}
	if _, err := asn1.Unmarshal(answer, &response); err != nil {
		return nil, permanentError{errors.New("its answer is not a timestamp response")}
	}
	if err := response.Status.err(); err != nil {
		return nil, err
	}
	token, err := cms.ParseToken(response.Token.FullBytes)
	if err == nil {
		err = checkAnswers(token, request)
	}
	if err != nil {
		return nil, permanentError{fmt.Errorf("its token is refused: %w", err)}
	}
	return token, nil
}

// checkAnswers follows RFC 3161, 2.2 and 2.4.2.
func checkAnswers(token *cms.Token, request timestamp.Request) error {
	switch skew := time.Since(token.Time).Abs(); {
	case token.ImprintHash != request.HashAlgorithm || !bytes.Equal(token.Imprint, request.HashedMessage):
		return errors.New("it is a timestamp of other data")
	case token.Nonce == nil || token.Nonce.Cmp(request.Nonce) != 0:
		return errors.New("it lacks the nonce that was sent")
	case request.TSAPolicyOID != nil && !token.Policy.EqualASN1OID(request.TSAPolicyOID):
		return fmt.Errorf("its policy is %s, not %s", token.Policy, request.TSAPolicyOID)
	case skew > maxSkew:
		return fmt.Errorf("its time is %s away from this machine's", skew.Round(time.Second))
	}
	return nil
}
