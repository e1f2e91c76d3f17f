package api

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"reflect"

	"vidimus/api/transfer"
	"vidimus/api/wire"
)

// maxSettingsBytes is ample for a request that holds no file.
const maxSettingsBytes = 16 << 10

// readSettings reads a short JSON body, which may be absent.
func readSettings[T any](x *exchange) (settings T, err error) {
	body, err := io.ReadAll(io.LimitReader(transfer.Reader(x.w, x.r), maxSettingsBytes+1))
	if err != nil {
		return settings, err
	}
	if len(body) > maxSettingsBytes {
		return settings, reject(wire.CodeTooLarge, "This route takes a body of at most 16 KiB.")
	}
	if len(bytes.TrimSpace(body)) == 0 {
		return settings, nil
	}
	return decodeSettings[T](body)
}

// decodeSettings spells members as freely as a document does, and like it refuses those that it would not act on.
func decodeSettings[T any](body []byte) (settings T, err error) {
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))); len(body) == 0 || string(body) == "null" {
		return settings, badMember("", "must be a JSON object")
	}
	err = json.Unmarshal(body, &settings, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return settings, reject(wire.CodeMalformedJSON, fmt.Sprintf("The body is not JSON: at byte %d, %v. Fix it and send it again.", syntax.ByteOffset, syntax.Err))
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return settings, err
	case errors.Is(err, json.ErrUnknownName):
		return settings, badMember(string(semantic.JSONPointer), "is not a member that this route takes; /openapi.json lists them")
	case semantic.JSONPointer == "":
		return settings, badMember("", "must be a JSON object")
	case semantic.GoType.Kind() == reflect.String:
		return settings, badMember(string(semantic.JSONPointer), "must be text")
	}
	return settings, badMember(string(semantic.JSONPointer), "must be a number, without quotes")
}

func badMember(pointer, why string) error {
	return &problemError{code: wire.CodeInvalidBody, faults: []wire.Fault{{Pointer: pointer, Detail: why}}}
}
