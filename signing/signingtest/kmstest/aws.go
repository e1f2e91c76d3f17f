package kmstest

import (
	"crypto"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
)

const (
	awsAlias = "alias/Seal"
	awsARN   = "arn:aws:kms:eu-central-1:111122223333:key/"
)

var awsFaults = map[Fault]struct {
	status        int
	kind, message string
}{
	Throttled: {http.StatusBadRequest, "ThrottlingException", "Rate exceeded"},
	Outage:    {http.StatusInternalServerError, "KMSInternalException", "internal error"},
	Denied:    {http.StatusBadRequest, "AccessDeniedException", "kms:Sign is denied to this user"},
	Disabled:  {http.StatusBadRequest, "DisabledException", "the key is disabled"},
}

// AWS serves GetPublicKey and Sign of AWS KMS, for a key under an alias.
func (s *Sandbox) AWS(t testing.TB, first crypto.Signer) *Key {
	k := &Key{versions: []crypto.Signer{first}}
	server := serve(t, http.HandlerFunc(k.answerAWS))
	k.URI = "awskms:key-id=" + awsAlias + ";region=eu-central-1;credentials-file=" + save(t, fmt.Appendf(nil,
		"[default]\naws_access_key_id = SEALER\naws_secret_access_key = secret\nendpoint_url = %s\nca_bundle = %s\n", server.URL, s.caFile))
	return k
}

func (k *Key) answerAWS(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/x-amz-json-1.1")
	fail := func(status int, kind, message string) {
		reply(w, status, map[string]string{"__type": kind, "message": message})
	}
	var request struct {
		KeyID                         string
		Message                       []byte
		MessageType, SigningAlgorithm string
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil || !strings.HasPrefix(r.Header.Get("Authorization"), "AWS4-HMAC-SHA256 Credential=SEALER/") {
		fail(http.StatusBadRequest, "UnrecognizedClientException", "unknown credentials")
		return
	}
	number, err := strconv.Atoi(strings.TrimPrefix(request.KeyID, awsARN))
	if err != nil && request.KeyID != awsAlias {
		fail(http.StatusBadRequest, "NotFoundException", request.KeyID+" is not found")
		return
	}
	key, number := k.version(number)
	answer := struct {
		KeyID                string `json:"KeyId"`
		PublicKey, Signature []byte `json:",omitempty"`
	}{KeyID: awsARN + strconv.Itoa(number)}

	hash, algorithm := hashOf(key), "ECDSA_SHA_"
	if _, isRSA := key.(*rsa.PrivateKey); isRSA {
		algorithm = "RSASSA_PKCS1_V1_5_SHA_"
	}
	switch target := r.Header.Get("X-Amz-Target"); {
	case target == "TrentService.GetPublicKey":
		answer.PublicKey = must(x509.MarshalPKIXPublicKey(key.Public()))
	case target != "TrentService.Sign":
		fail(http.StatusBadRequest, "AccessDeniedException", target+" is denied")
		return
	case request.MessageType != "DIGEST" || request.SigningAlgorithm != algorithm+strconv.Itoa(8*hash.Size()):
		fail(http.StatusBadRequest, "InvalidKeyUsageException", request.SigningAlgorithm+" does not fit the key")
		return
	default:
		var fault Fault
		if answer.Signature, fault = k.sign(key, request.Message, hash); fault != None {
			fail(awsFaults[fault].status, awsFaults[fault].kind, awsFaults[fault].message)
			return
		}
	}
	reply(w, http.StatusOK, answer)
}
