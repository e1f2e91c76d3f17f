package kmstest

import (
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net"
	"strings"
	"sync"
	"testing"

	"cloud.google.com/go/kms/apiv1/kmspb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"vidimus/signing/signingtest"
)

const googleVersion = "projects/p/locations/europe/keyRings/r/cryptoKeys/Seal/cryptoKeyVersions/1"

var googleFaults = map[Fault]error{
	Throttled: status.Error(codes.ResourceExhausted, "quota exceeded"),
	Outage:    status.Error(codes.Unavailable, "the service is unavailable"),
	Denied:    status.Error(codes.PermissionDenied, "cloudkms.cryptoKeyVersions.useToSign is denied"),
	Disabled:  status.Error(codes.FailedPrecondition, "the version is disabled"),
}

// serviceAccount signs its own tokens, and so needs no token server.
var serviceAccount = sync.OnceValue(func() []byte {
	key := must(x509.MarshalPKCS8PrivateKey(signingtest.RSAKey()))
	return must(json.Marshal(map[string]string{
		"type": "service_account", "client_email": "sealer@example.com", "token_uri": "https://127.0.0.1/unused",
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}))
})

// Google serves GetPublicKey and AsymmetricSign of Cloud KMS over gRPC, for the first version of a key.
func (s *Sandbox) Google(t testing.TB, first crypto.Signer) *Key {
	algorithm := kmspb.CryptoKeyVersion_EC_SIGN_P256_SHA256
	if _, isRSA := first.(*rsa.PrivateKey); isRSA {
		algorithm = kmspb.CryptoKeyVersion_RSA_SIGN_PKCS1_2048_SHA256
	} else if hashOf(first) == crypto.SHA384 {
		algorithm = kmspb.CryptoKeyVersion_EC_SIGN_P384_SHA384
	}
	return s.GoogleWith(t, first, algorithm)
}

// GoogleWith is Google for a key that was made for that algorithm.
func (s *Sandbox) GoogleWith(t testing.TB, first crypto.Signer, algorithm kmspb.CryptoKeyVersion_CryptoKeyVersionAlgorithm) *Key {
	k := &Key{versions: []crypto.Signer{first}}
	server, listener := grpc.NewServer(grpc.Creds(credentials.NewTLS(s.tls))), must(net.Listen("tcp", "127.0.0.1:0"))
	kmspb.RegisterKeyManagementServiceServer(server, &google{key: k, signer: first, algorithm: algorithm})
	go server.Serve(listener) //nolint:errcheck // it ends with Stop
	t.Cleanup(server.Stop)
	k.URI = "cloudkms:" + googleVersion + "?endpoint=" + listener.Addr().String() + "&credentials-file=" + save(t, serviceAccount())
	return k
}

type google struct {
	kmspb.UnimplementedKeyManagementServiceServer
	key       *Key
	signer    crypto.Signer
	algorithm kmspb.CryptoKeyVersion_CryptoKeyVersionAlgorithm
}

func checkGoogleCall(ctx context.Context, name string) error {
	if !strings.HasPrefix(strings.Join(metadata.ValueFromIncomingContext(ctx, "authorization"), ""), "Bearer ") {
		return status.Error(codes.Unauthenticated, "no token")
	}
	if name != googleVersion {
		return status.Error(codes.NotFound, name+" is not found")
	}
	return nil
}

func (g *google) GetPublicKey(ctx context.Context, request *kmspb.GetPublicKeyRequest) (*kmspb.PublicKey, error) {
	text := pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(g.signer.Public()))})
	return &kmspb.PublicKey{Name: request.Name, Pem: string(text), Algorithm: g.algorithm}, checkGoogleCall(ctx, request.Name)
}

func (g *google) AsymmetricSign(ctx context.Context, request *kmspb.AsymmetricSignRequest) (*kmspb.AsymmetricSignResponse, error) {
	if err := checkGoogleCall(ctx, request.Name); err != nil {
		return nil, err
	}
	hash, digest := hashOf(g.signer), request.Digest.GetSha256()
	if hash == crypto.SHA384 {
		digest = request.Digest.GetSha384()
	}
	if len(digest) != hash.Size() {
		return nil, status.Error(codes.InvalidArgument, "the digest does not fit the key's algorithm")
	}
	signature, fault := g.key.sign(g.signer, digest, hash)
	return &kmspb.AsymmetricSignResponse{Name: request.Name, Signature: signature}, googleFaults[fault]
}
