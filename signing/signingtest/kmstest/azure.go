package kmstest

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/rsa"
	"encoding/asn1"
	"encoding/base64"
	"encoding/json"
	"math/big"
	"net/http"
	"strconv"
	"strings"
	"testing"
)

// AzureSecret is the client secret in the URIs of Azure's keys.
const AzureSecret = "correct-horse"

var azureFaults = map[Fault]struct {
	status        int
	code, message string
}{
	Throttled: {http.StatusTooManyRequests, "Throttled", "too many requests"},
	Outage:    {http.StatusServiceUnavailable, "ServiceUnavailable", "the service is unavailable"},
	Denied:    {http.StatusForbidden, "Forbidden", "keys/sign/action is denied"},
	Disabled:  {http.StatusForbidden, "Forbidden", "the key is disabled"},
}

// Azure serves Get Key and Sign of Key Vault, and the tokens for them. The URI names no version.
func (s *Sandbox) Azure(t testing.TB, first crypto.Signer) *Key {
	k := &Key{versions: []crypto.Signer{first}}
	routes := http.NewServeMux()
	server := serve(t, routes)
	// For any other tenant than "adfs", the SDK would ask Microsoft about the token server.
	tenant := server.URL + "/adfs"
	routes.HandleFunc("GET /adfs/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string]string{"issuer": tenant, "authorization_endpoint": tenant + "/authorize", "token_endpoint": tenant + "/token"})
	})
	routes.HandleFunc("POST /adfs/token", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("client_secret") != AzureSecret {
			reply(w, http.StatusUnauthorized, map[string]string{"error": "invalid_client"})
			return
		}
		reply(w, http.StatusOK, json.RawMessage(`{"token_type": "Bearer", "access_token": "token", "expires_in": 3600}`))
	})
	// The vault's name is followed by ".vault.azure.net", which the slash after the address makes part of the path.
	routes.HandleFunc("/in.vault.azure.net/keys/{rest...}", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer token" {
			w.Header().Set("WWW-Authenticate", `Bearer authorization="`+tenant+`", resource="https://vault.azure.net"`)
			failAzure(w, http.StatusUnauthorized, "Unauthorized", "no token")
			return
		}
		k.answerAzure(w, r)
	})
	k.URI = "azurekms:vault=" + server.Listener.Addr().String() + "/in;name=Seal;tenant-id=adfs;client-id=sealer;client-secret=" +
		AzureSecret + ";aad-endpoint=" + server.URL
	return k
}

func failAzure(w http.ResponseWriter, status int, code, message string) {
	reply(w, status, map[string]map[string]string{"error": {"code": code, "message": message}})
}

var base64URL = base64.RawURLEncoding.EncodeToString

func (k *Key) answerAzure(w http.ResponseWriter, r *http.Request) {
	name, version, _ := strings.Cut(strings.TrimSuffix(r.PathValue("rest"), "/sign"), "/")
	if name != "Seal" {
		failAzure(w, http.StatusNotFound, "KeyNotFound", name+" is not found")
		return
	}
	number, _ := strconv.Atoi(version)
	key, _ := k.version(number)
	hash, algorithm, public := hashOf(key), "", map[string]string{}
	switch key := key.(type) {
	case *rsa.PrivateKey:
		algorithm, public = "RS", map[string]string{"kty": "RSA-HSM", "n": base64URL(key.N.Bytes()), "e": base64URL(big.NewInt(int64(key.E)).Bytes())}
	case *ecdsa.PrivateKey:
		point := must(key.PublicKey.Bytes())[1:]
		algorithm, public = "ES", map[string]string{"kty": "EC-HSM", "crv": key.Params().Name, "x": base64URL(point[:hash.Size()]), "y": base64URL(point[hash.Size():])}
	}
	if r.Method == http.MethodGet {
		reply(w, http.StatusOK, map[string]map[string]string{"key": public})
		return
	}
	var request struct{ Alg, Value string }
	if json.NewDecoder(r.Body).Decode(&request) != nil || request.Alg != algorithm+strconv.Itoa(8*hash.Size()) {
		failAzure(w, http.StatusBadRequest, "BadParameter", request.Alg+" does not fit the key")
		return
	}
	signature, fault := k.sign(key, must(base64.RawURLEncoding.DecodeString(request.Value)), hash)
	if fault != None {
		w.Header().Set("Retry-After-Ms", "1")
		failAzure(w, azureFaults[fault].status, azureFaults[fault].code, azureFaults[fault].message)
		return
	}
	if algorithm == "ES" { // the two numbers side by side, as in a JWS
		var numbers struct{ R, S *big.Int }
		must(asn1.Unmarshal(signature, &numbers))
		signature = append(numbers.R.FillBytes(make([]byte, hash.Size())), numbers.S.FillBytes(make([]byte, hash.Size()))...)
	}
	reply(w, http.StatusOK, map[string]string{"value": base64URL(signature)})
}
