package bucket

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/store"
	"vidimus/store/bucket/buckettest"
)

func onEach(t *testing.T, test func(*testing.T, *buckettest.Bucket)) {
	t.Parallel()
	for name, create := range map[string]func(testing.TB) *buckettest.Bucket{
		"folder": buckettest.Folder, "s3": buckettest.S3, "versioned": buckettest.VersionedS3, "azure": buckettest.Azure,
	} {
		t.Run(name, func(t *testing.T) { test(t, create(t)) })
	}
}

func open(t *testing.T, address string) store.Bucket {
	bucket, err := Open(t.Context(), address)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, bucket.Close()) })
	return bucket
}

func TestAnObjectOfManyPartsIsReadFromAnOffsetAndDeletedWithItsVersions(t *testing.T) {
	onEach(t, func(t *testing.T, b *buckettest.Bucket) {
		if b.Addr != "" {
			b.URL += "&prefix=a/"
		}
		ctx, bucket, content := t.Context(), open(t, b.URL), noise(17<<20)
		require.NoError(t, bucket.Write(ctx, "day/name", 1, strings.NewReader("x")))
		require.NoError(t, bucket.Write(ctx, "day/name", int64(len(content)), bytes.NewReader(content)))
		body, err := bucket.Open(ctx, "day/name", 15<<20-1)
		require.NoError(t, err)
		tail, err := io.ReadAll(body)
		require.NoError(t, errors.Join(err, body.Close()))
		assert.True(t, bytes.Equal(content[15<<20-1:], tail))

		for range 2 {
			require.NoError(t, bucket.Delete(ctx, "day/name"))
			assert.Empty(t, b.Names(t))
		}
		_, err = bucket.Open(ctx, "day/name", 0)
		require.ErrorIs(t, err, fs.ErrNotExist)
	})
}

func TestDeletingRemovesTheUploadOfAKilledFront(t *testing.T) {
	t.Parallel()
	ctx, name, inS3, inAzure := t.Context(), "name", buckettest.S3(t), buckettest.Azure(t)
	_, err := inS3.S3.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{Bucket: &inS3.Name, Key: &name})
	require.NoError(t, err)
	_, err = inAzure.Azure.NewBlockBlobClient(name).StageBlock(ctx, base64.StdEncoding.EncodeToString([]byte("1")),
		streaming.NopCloser(strings.NewReader("facts")), nil)
	require.NoError(t, err)
	for _, b := range []*buckettest.Bucket{inS3, inAzure} {
		require.Equal(t, []string{name}, b.Names(t))
		require.NoError(t, open(t, b.URL).Delete(ctx, name))
		assert.Empty(t, b.Names(t))
	}
}

func TestABucketThatLocksItsObjectsIsRefused(t *testing.T) {
	t.Parallel()
	b, site := buckettest.VersionedS3(t), newSite(t, "")
	_, err := b.S3.PutObjectLockConfiguration(t.Context(), &s3.PutObjectLockConfigurationInput{
		Bucket: &b.Name, ObjectLockConfiguration: &types.ObjectLockConfiguration{
			ObjectLockEnabled: types.ObjectLockEnabledEnabled,
			Rule:              &types.ObjectLockRule{DefaultRetention: &types.DefaultRetention{Mode: types.ObjectLockRetentionModeCompliance, Days: new(int32(1))}},
		},
	})
	require.NoError(t, err)
	site.refuses(store.Serve, b.URL, "object lock")
	require.NoError(t, site.open(store.Serve, "").Sweep(t.Context(), later()), "it is still an installation without a bucket")
}

// Azurite has no soft delete, so the proxy lists a deleted blob as Azure would.
func TestAContainerWithSoftDeleteIsRefused(t *testing.T) {
	t.Parallel()
	proxy := buckettest.NewProxy(t, buckettest.Azure(t))
	proxy.Fail(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !strings.Contains(r.URL.Query().Get("include"), "deleted") {
			server.ServeHTTP(w, r)
			return
		}
		_, _ = io.WriteString(w, `<EnumerationResults><Blobs><Blob><Name>a</Name><Deleted>true</Deleted></Blob></Blobs></EnumerationResults>`)
	})
	newSite(t, "").refuses(store.Serve, proxy.URL, "turn off soft delete")
}

func TestNoErrorQuotesASecretOfTheURL(t *testing.T) {
	const loopback = "&region=us-east-1&endpoint=http://127.0.0.1:1"
	for _, address := range []string{
		"s3://key:hush@bucket?a=b" + loopback, "s3://key:hush/hush@bucket?a=b" + loopback, "s3://key:1/hush@bucket?a=b" + loopback,
		"s3://bucket?secret=a hush" + loopback, "s3://bucket?secret=hush%" + loopback, "gs://bucket?secret=hush", "hush",
		"azblob://container?sig=hush&protocol=http&localemu=true&domain=127.0.0.1:1", "s3://bucket/hush?a=b" + loopback,
	} {
		_, err := Open(t.Context(), address)
		require.Error(t, err, address)
		assert.NotContains(t, err.Error(), "hush")
	}
	assert.EqualError(t, redact(errors.New(`Get "https://user:hush@host/a?sv=1&sig=hush": EOF`)), `the bucket: Get "https://host/a": EOF`)
}
