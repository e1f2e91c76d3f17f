package cloud

import (
	"context"
	"crypto"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"go.step.sm/crypto/kms/apiv1"
	"go.step.sm/crypto/kms/azurekms"
	"go.step.sm/crypto/kms/uri"
)

const azureExample = "azurekms:vault=VAULT;name=KEY?version=VERSION"

type azureClient struct {
	*azurekms.KeyVault
	address string
}

func connectAzure(address *uri.URI) (client, error) {
	if address.Get("vault") == "" || address.Get("name") == "" {
		return nil, fmt.Errorf("the azurekms: URI needs vault and name, as in %s", azureExample)
	}
	// azurekms would pass over the secret, and sign as whoever the machine is.
	if address.Has("client-secret") && (address.Get("client-secret") == "" || address.Get("client-id") == "" || address.Get("tenant-id") == "") {
		return nil, errors.New("the azurekms: URI needs all of tenant-id, client-id and client-secret, or no client-secret")
	}
	text := address.URL.String()
	vault, err := azurekms.New(context.Background(), apiv1.Options{URI: text})
	return azureClient{vault, text}, err
}

func (c azureClient) signer() (crypto.Signer, error) {
	return c.CreateSigner(&apiv1.CreateSignerRequest{SigningKey: c.address})
}

// azureRefusal also knows the refusal of the credentials, which comes from Entra ID and not from the vault.
func azureRefusal(err error) string {
	var answer *http.Response
	if failure, ok := errors.AsType[*azcore.ResponseError](err); ok {
		answer = failure.RawResponse
	} else if failure, ok := errors.AsType[*azidentity.AuthenticationFailedError](err); ok {
		answer = failure.RawResponse
	}
	if answer == nil || answer.StatusCode/100 != 4 || runtime.HasStatusCode(answer, http.StatusRequestTimeout, http.StatusTooManyRequests) {
		return ""
	}
	body, _ := runtime.Payload(answer) // the status alone will do
	return fmt.Sprintf("Azure answered %s: %s", answer.Status, strings.Join(strings.Fields(string(body)), " "))
}
