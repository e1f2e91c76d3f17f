package cloud

import (
	"cmp"
	"context"
	"crypto"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"

	kms "cloud.google.com/go/kms/apiv1"
	"go.step.sm/crypto/kms/cloudkms"
	"go.step.sm/crypto/kms/uri"
	"google.golang.org/api/option"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const googleExample = "cloudkms:projects/P/locations/L/keyRings/R/cryptoKeys/K/cryptoKeyVersions/1"

var errGoogleAlgorithm = errors.New("its algorithm must be EC_SIGN_P256_SHA256, EC_SIGN_P384_SHA384 or RSA_SIGN_PKCS1 with SHA256")

type googleClient struct {
	*kms.KeyManagementClient
	resource string
}

func connectGoogle(address *uri.URI) (client, error) {
	resource := cmp.Or(address.Get("resource"), address.Opaque)
	if !strings.Contains(resource, "/cryptoKeyVersions/") {
		return nil, fmt.Errorf("the cloudkms: URI must name a version of a key, as in %s", googleExample)
	}
	var options []option.ClientOption
	if file := address.Get("credentials-file"); file != "" {
		options = append(options, option.WithAuthCredentialsFile(option.ServiceAccount, file))
	}
	if endpoint := address.Get("endpoint"); endpoint != "" {
		options = append(options, option.WithEndpoint(endpoint))
	}
	service, err := kms.NewKeyManagementClient(context.Background(), options...)
	if err != nil {
		return nil, fmt.Errorf("connecting to Google Cloud KMS: %w", err)
	}
	return googleClient{service, resource}, nil
}

// signer checks the algorithm, since Google binds each key to one padding and one digest.
func (c googleClient) signer() (crypto.Signer, error) {
	signer, err := cloudkms.NewSigner(c.KeyManagementClient, c.resource)
	if err != nil {
		return nil, err
	}
	switch signer.SignatureAlgorithm() {
	case x509.ECDSAWithSHA256, x509.ECDSAWithSHA384, x509.SHA256WithRSA:
		return signer, nil
	}
	return nil, errGoogleAlgorithm
}

func googleRefusal(err error) string {
	if errors.Is(err, errGoogleAlgorithm) {
		return err.Error()
	}
	switch status.Code(err) {
	case codes.PermissionDenied, codes.Unauthenticated, codes.FailedPrecondition, codes.NotFound, codes.InvalidArgument:
		return err.Error()
	}
	return ""
}
