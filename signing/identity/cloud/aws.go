package cloud

import (
	"cmp"
	"context"
	"crypto"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/smithy-go"
	"go.step.sm/crypto/kms/awskms"
	"go.step.sm/crypto/kms/uri"
)

const (
	awsExample = "awskms:key-id=alias/seal;region=eu-central-1"
	// awsIdleConnections replaces the SDK's ten, with which a busy worker would keep making TLS connections.
	awsIdleConnections = 1024
	awsLookupTimeout   = 15 * time.Second
)

type awsClient struct {
	kms   *kms.Client
	keyID string
}

func connectAWS(address *uri.URI) (client, error) {
	keyID := address.Get("key-id")
	if keyID == "" {
		return nil, fmt.Errorf("the awskms: URI lacks key-id, as in %s", awsExample)
	}
	named, _ := arn.Parse(keyID) // an ARN names its region
	options := []func(*config.LoadOptions) error{
		config.WithRegion(cmp.Or(address.Get("region"), named.Region)),
		config.WithSharedConfigProfile(address.Get("profile")),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(func(transport *http.Transport) {
			transport.MaxIdleConns, transport.MaxIdleConnsPerHost = awsIdleConnections, awsIdleConnections
		})),
	}
	if file := address.Get("credentials-file"); file != "" {
		// Only a named profile comes before the environment's credentials, which may be a bucket's.
		options = append(options, config.WithSharedConfigProfile(cmp.Or(address.Get("profile"), "default")),
			config.WithSharedConfigFiles([]string{file}), config.WithSharedCredentialsFiles([]string{file}))
	}
	settings, err := config.LoadDefaultConfig(context.Background(), options...)
	if err != nil {
		return nil, fmt.Errorf("reading the AWS settings: %w", err)
	}
	if settings.Region == "" {
		return nil, fmt.Errorf("the key's region is unknown: set AWS_REGION, or write the URI like %s", awsExample)
	}
	return awsClient{kms.NewFromConfig(settings, func(o *kms.Options) { o.Retryer = aws.NopRetryer{} }), keyID}, nil
}

// signer names the key by its ARN, so that it stays the same when an alias moves on. awskms would also put an alias
// in lower case, which makes it another.
func (c awsClient) signer() (crypto.Signer, error) {
	ctx, cancel := context.WithTimeout(context.Background(), awsLookupTimeout)
	defer cancel()
	key, err := c.kms.GetPublicKey(ctx, &kms.GetPublicKeyInput{KeyId: &c.keyID})
	if err != nil {
		return nil, err
	}
	return awskms.NewSigner(c.kms, aws.ToString(key.KeyId))
}

func (awsClient) Close() error { return nil }

func awsRefusal(err error) string {
	answer, answered := errors.AsType[smithy.APIError](err)
	if !answered || retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err).Bool() {
		return ""
	}
	return fmt.Sprintf("AWS answered %s: %s", answer.ErrorCode(), answer.ErrorMessage())
}
